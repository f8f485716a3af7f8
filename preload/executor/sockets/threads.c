#include "executor/sockets/threads.h"

#include "arch/x86_64/syscall_sites.h"
#include "arch/x86_64/thread_switch.h"
#include "base/process.h"
#include "base/signal_action.h"
#include "base/thread.h"
#include "base/unwind.h"
#include "common/hash.h"
#include "common/options.h"
#include "executor/sockets/family.h"
#include "executor/sockets/idle.h"
#include "leaks/leaks.h"

#include <sys/auxv.h>

enum {
  MOST_THREADS = 1024,
  FIRST_ID = 1 << 22, /* beyond any that the kernel hands out */
  MOST_FAILED_POLLS = 16,
  CALLERS_OF_A_SLEEP = 14, /* the first ten or so are the runtime's and libc's */
};

struct user_thread threads[MOST_THREADS], *current_thread;
size_t thread_count;

static int next_id = FIRST_ID;
static unsigned long capabilities;

void threads_start(void) {
  capabilities = getauxval(AT_HWCAP2);
  *HOME_THREAD = (struct user_thread){.id = (int)SYS(getpid, 0),
                                      .pointer = (uintptr_t)__builtin_thread_pointer()};
  current_thread = HOME_THREAD;
  thread_count = 1;
}

/* The leak check finds threads through the kernel, so it must be told of these. */
static void show_to_leak_check(struct user_thread *thread) {
  enum { STORAGE_BYTES = 64 << 10 };
  thread->is_leak_root = true;
  leaks_note_mapping(this_thread.stack.start, this_thread.stack.end - this_thread.stack.start);
  leaks_note_mapping(thread->pointer - STORAGE_BYTES, STORAGE_BYTES + PAGE_BYTES);
}

/* Changes all but the stack. Returns where the place of the thread that was running belongs. */
static __attribute__((noinline)) void **become(struct user_thread *next) {
  struct user_thread *self = current_thread;
  if (options.detect_leaks && !self->is_leak_root) show_to_leak_check(self);
  /* Only the home thread can be reset in the middle of a report. */
  this_run.end_by_signal = NULL;
  /* A signal must not reach a thread that blocks it, so the mask changes last. */
  thread_pointer_set(next->pointer, capabilities);
  current_thread = next;
  self->mask = change_signal_mask(SIG_SETMASK, next->mask);
  return &self->place;
}

static void switch_to(struct user_thread *next) { thread_switch(become(next), next->place); }

void threads_come_home(void) {
  if (current_thread != HOME_THREAD) become(HOME_THREAD);
}

static bool is_interrupted(const struct user_thread *thread, const struct wait *wait) {
  return !wait->restarts && thread->signals_handled != wait->signals_before;
}

static bool can_run(struct user_thread *thread) {
  struct wait *wait = thread->wait;
  if (!wait) return true;
  wait->over = wait->over || (wait->is_over && wait->is_over(wait));
  return wait->over || is_interrupted(thread, wait) || clock_is_due(wait->deadline) ||
         (thread->pending & ~thread->mask);
}

/* In the home thread: gives the others their turns, until it can go on itself. */
static void schedule(void) {
  for (bool worked = true;;) {
    unsigned activity = family_begin_looking(worked);
    worked = false;
    for (size_t i = 1; i < thread_count; i++) {
      if (!threads[i].id || !can_run(&threads[i])) continue;
      family_note_working();
      switch_to(&threads[i]);
      worked = true;
    }
    if (can_run(HOME_THREAD)) break;
    if (!worked) idle_pass(activity);
  }
  family_note_working();
}

void threads_deliver_signals(void) {
  struct user_thread *self = current_thread;
  for (uint64_t set; self->pending && (set = self->pending & ~change_signal_mask(SIG_BLOCK, 0));) {
    int number = __builtin_ctzl(set) + 1;
    self->pending &= ~signal_bit(number);
    struct kernel_action action = {0};
    set_action(number, NULL, &action);
    if (self->wait && action.restorer && !(action.flags & SA_RESTART)) self->wait->restarts = false;
    /* libc's own handlers check the sender against the id that the program knows. */
    siginfo_t info = {.si_signo = number, .si_code = SI_TKILL};
    info.si_pid = HOME_THREAD->id;
    long id = SYS(getpid, 0);
    PASS_ON(&(struct call){0}, rt_tgsigqueueinfo, id, id, number, (long)&info);
  }
}

static long take_turns(struct wait *wait) {
  struct user_thread *self = current_thread;
  struct wait *outer = self->wait; /* set if this is a signal handler's wait */
  self->wait = wait;
  wait->began = clock_now();
  wait->over = false;
  wait->signals_before = self->signals_handled;
  uint64_t mask =
      wait->mask ? change_signal_mask(SIG_SETMASK, *wait->mask & ~signal_bit(SIGSYS)) : 0;
  do {
    if (self == HOME_THREAD) {
      if (self->pending) self->mask = change_signal_mask(SIG_BLOCK, 0);
      schedule();
    } else {
      switch_to(HOME_THREAD);
    }
    threads_deliver_signals();
  } while (!wait->over && !is_interrupted(self, wait) && !clock_is_due(wait->deadline));
  if (wait->mask) change_signal_mask(SIG_SETMASK, mask);
  self->wait = outer;
  return wait->over ? 0 : is_interrupted(self, wait) ? -EINTR : -ETIMEDOUT;
}

struct callers {
  uint64_t hash;
  unsigned count;
};

static bool add_caller(const struct unwound_frame *frame, void *data) {
  struct callers *callers = data;
  callers->hash = hash_add(callers->hash, &frame->pc, sizeof frame->pc);
  return ++callers->count < CALLERS_OF_A_SLEEP;
}

static long take_sleep(int64_t deadline) {
  struct callers callers = {HASH_START, 0};
  unwind_slowly(add_caller, &callers);
  return take_turns(
      &(struct wait){.kind = WAIT_SLEEP, .deadline = deadline, .place = callers.hash});
}

long threads_wait(struct wait *wait) {
  current_thread->failed_polls = 0;
  return take_turns(wait);
}

long threads_sleep(int64_t deadline) {
  current_thread->failed_polls = 0;
  return take_sleep(deadline);
}

void threads_yield(void) {
  if (thread_count > 1) take_turns(&(struct wait){.deadline = 0});
}

void threads_note_failed_poll(void) {
  if (++current_thread->failed_polls > MOST_FAILED_POLLS) take_sleep(clock_after(MILLISECOND));
}

long threads_clone(struct call *call, const struct clone_args *clone) {
  struct user_thread *thread = threads + 1;
  while (thread < threads + thread_count && thread->id) thread++;
  if (thread == threads + MOST_THREADS) return -EAGAIN;
  if (thread == threads + thread_count) thread_count++;
  int id = next_id++;
  *thread = (struct user_thread){
      .id = id,
      .id_to_clear = clone->flags & CLONE_CHILD_CLEARTID ? (int *)clone->child_tid : NULL,
      .pointer = clone->flags & CLONE_SETTLS ? clone->tls : current_thread->pointer,
      .mask = change_signal_mask(SIG_BLOCK, 0)};
  if (clone->flags & CLONE_PARENT_SETTID) *(int *)clone->parent_tid = id;
  if (clone->flags & CLONE_CHILD_SETTID) *(int *)clone->child_tid = id;
  struct call start = *call;
  if (start.resume == start.pc) start.resume = syscall_site_resume(start.pc);
  thread_switch_to_new(become(thread), &start, clone->stack + clone->stack_size);
  return id;
}

static bool is_alone(struct wait *unused) {
  (void)unused;
  FOR_EACH_THREAD(thread) if (thread != HOME_THREAD) return false;
  return true;
}

long threads_exit(struct call *call) {
  struct user_thread *self = current_thread;
  if (self == HOME_THREAD) {
    threads_wait(&(struct wait){.is_over = is_alone, .deadline = NEVER, .restarts = true});
    call->number = SYS_exit_group;
    return process_calls_exit(call);
  }
  if (self->id_to_clear) {
    *self->id_to_clear = 0;
    futex_wake(self->id_to_clear, 1, UINT32_MAX);
  }
  self->id = 0;
  self->is_leak_root = true;
  switch_to(HOME_THREAD);
  __builtin_unreachable();
}
