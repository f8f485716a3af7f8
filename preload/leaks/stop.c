/* Threads are stopped with the signal that glibc keeps for setuid, since its functions let no
 * program block, await or handle that one. Unlike ptrace, it works in containers and under gdb. */
#include "leaks/stop.h"

#include "arch/x86_64/context.h"
#include "base/signal_action.h"
#include "base/thread.h"
#include "common/text.h"
#include "report/symbols.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <signal.h>
#include <sys/single_threaded.h>
#include <time.h>

enum { STOP_SIGNAL = 33 }; /* glibc's SIGSETXID */
enum { MOST_THREADS = 1 << 15, PATIENCE_MS = 3000 };

enum state { TO_ASK, ASKED, STOPPED, GONE };

struct call {
  long number;
  uintptr_t sp, pc;
};

struct other {
  long id;
  enum state state;               /* the thread itself moves it on from ASKED */
  const struct thread_view *view; /* on the stack of its handler */
  struct call call;               /* that it was waiting in, if any */
};

static struct other *others;
static size_t other_count;
static uint32_t phase; /* odd while threads are to stay stopped */
static bool failed;
static unsigned long callers_mask;

static struct kernel_action libc_action;

static bool is_at(const struct call *call, const ucontext_t *context) {
  return context_pc(context) == call->pc && context_sp(context) == call->sp;
}

/* The stop signal makes sleep, poll and their kin fail with EINTR, even with SA_RESTART. The
 * program must not notice, so the call is made again. It is remembered for the next stop too: the
 * thread may then be on its way back into the call, where note_call cannot see it. */
static void repeat_interrupted_call(const struct other *self, ucontext_t *context) {
  static THREAD_LOCAL struct call last;
  if (is_at(&self->call, context)) last = self->call;
  if (context_syscall_result(context) == -EINTR && is_at(&last, context))
    context_repeat_syscall(context, last.number);
}

static void on_signal(int number, siginfo_t *info, void *data) {
  if (info->si_code != SI_QUEUE) {
    if ((uintptr_t)libc_action.handler > (uintptr_t)SIG_IGN)
      libc_action.handler(number, info, data);
    return;
  }
  struct other *self = &others[(unsigned)info->si_value.sival_int % MOST_THREADS];
  if (self->id != SYS(gettid, 0)) return;
  ucontext_t *context = data;
  uintptr_t pc = context_pc(context), signal_stack = (uintptr_t)context->uc_stack.ss_sp;
  repeat_interrupted_call(self, context);
  uint32_t now = __atomic_load_n(&phase, __ATOMIC_ACQUIRE);
  /* The runtime may have written half of a block's header. */
  bool busy = symbols_in_runtime(pc) && !range_has(sys_code(), pc);
  if (busy || now % 2 == 0) {
    __atomic_store_n(&self->state, TO_ASK, __ATOMIC_RELEASE);
    return;
  }
  struct thread_view view = {context_sp(context) - BYTES_BELOW_SP,
                             (uintptr_t)__builtin_thread_pointer(),
                             this_thread.stack,
                             {signal_stack, signal_stack + context->uc_stack.ss_size},
                             context_general_registers(context),
                             context_vector_registers(context)};
  self->view = &view;
  __atomic_store_n(&self->state, STOPPED, __ATOMIC_RELEASE);
  while (__atomic_load_n(&phase, __ATOMIC_ACQUIRE) == now)
    SYS(futex, &phase, FUTEX_WAIT_PRIVATE, now);
} // NOLINT(clang-analyzer-core.StackAddressEscape): the view is read only while this waits

static bool prepare(void) {
  if (others) return true;
  struct kernel_action ours = {on_signal, SA_SIGINFO | SA_RESTART | SA_ONSTACK | KERNEL_SA_RESTORER,
                               sys_signal_return, ~0UL};
  others = sys_map(MOST_THREADS * sizeof *others, false);
  return others && SYS(rt_sigaction, STOP_SIGNAL, NULL, &libc_action, sizeof ours.mask) == 0 &&
         SYS(rt_sigaction, STOP_SIGNAL, &ours, NULL, sizeof ours.mask) == 0;
}

static unsigned long take_number(const char **text) {
  unsigned base = (*text)[0] == '0' && (*text)[1] == 'x' ? 16 : 10;
  unsigned long value = 0;
  for (*text += base == 16 ? 2 : 0; **text > ' '; ++*text)
    value = value * base + (**text <= '9' ? **text - '0' : **text - 'a' + 10);
  *text += **text != 0;
  return value;
}

/* For a thread in a system call, the file has its number, six arguments, sp and pc. */
static void note_call(struct other *other) {
  char path[64], line[256] = "";
  struct text name = text_on(path, sizeof path);
  text_add(&name, "/proc/self/task/%ld/syscall", other->id);
  long fd = SYS(open, path, O_RDONLY | O_CLOEXEC);
  SYS(read, fd, line, sizeof line - 1);
  SYS(close, fd);
  const char *cursor = line;
  other->call.number = (long)take_number(&cursor);
  for (int argument = 0; argument < 6; argument++) take_number(&cursor);
  other->call.sp = take_number(&cursor);
  other->call.pc = take_number(&cursor);
}

static bool add_thread(long id) {
  for (size_t i = 0; i < other_count; i++)
    if (others[i].id == id && others[i].state != GONE) return true;
  if (other_count == MOST_THREADS) return false;
  others[other_count++] = (struct other){.id = id, .state = TO_ASK};
  return true;
}

/* Adds the threads in /proc to `others`. Fails if the caller is not among them: /proc then belongs
 * to another pid namespace. */
static bool list_threads(void) {
  char buffer[4096] __attribute__((aligned(8)));
  long fd = SYS(open, "/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC), size;
  long self = SYS(gettid, 0);
  bool has_self = false, complete = true;
  while ((size = SYS(getdents64, fd, buffer, sizeof buffer)) > 0) {
    for (long at = 0; at < size; at += ((const struct dirent64 *)(buffer + at))->d_reclen) {
      const char *name = ((const struct dirent64 *)(buffer + at))->d_name;
      if (name[0] == '.') continue;
      long id = (long)take_number(&name);
      has_self |= id == self;
      if (id != self) complete &= add_thread(id);
    }
  }
  SYS(close, fd);
  return size == 0 && has_self && complete;
}

/* Returns whether the thread has yet to stop. */
static bool ask_to_stop(struct other *other) {
  enum state state = __atomic_load_n(&other->state, __ATOMIC_ACQUIRE);
  if (state == STOPPED || state == GONE) return false;
  long process = SYS(getpid, 0);
  if (state == TO_ASK) {
    siginfo_t info = {.si_signo = STOP_SIGNAL, .si_code = SI_QUEUE};
    info.si_value.sival_int = (int)(other - others);
    note_call(other);
    __atomic_store_n(&other->state, ASKED, __ATOMIC_RELEASE);
    SYS(rt_tgsigqueueinfo, process, other->id, STOP_SIGNAL, &info);
  }
  if (SYS(tgkill, process, other->id, 0) == -ESRCH) other->state = GONE;
  return true;
}

/* A running thread may start another. So this goes on until a listing, made while all known threads
 * stood still, shows no new one. */
static bool stop_all(void) {
  bool still = true;
  for (int waited = 0; waited < PATIENCE_MS && list_threads(); waited++) {
    bool moving = false;
    for (size_t i = 0; i < other_count; i++) moving |= ask_to_stop(&others[i]);
    if (still && !moving) return true;
    still = !moving;
    if (moving) SYS(nanosleep, &(struct timespec){.tv_nsec = 1000000}, NULL);
  }
  return false;
}

bool stop_others(void) {
  /* A handler of the program's could change the heap, or wait for a stopped thread. */
  unsigned long all = ~0UL;
  SYS(rt_sigprocmask, SIG_SETMASK, &all, &callers_mask, sizeof all);
  __atomic_add_fetch(&phase, 1, __ATOMIC_RELEASE);
  if (failed || __libc_single_threaded) return !failed;
  other_count = 0;
  failed = !prepare() || !stop_all();
  return !failed;
}

void stop_for_each(void (*visit)(const struct thread_view *)) {
  for (size_t i = 0; i < other_count; i++)
    if (others[i].state == STOPPED) visit(others[i].view);
}

void stop_end(void) {
  __atomic_add_fetch(&phase, 1, __ATOMIC_RELEASE);
  SYS(futex, &phase, FUTEX_WAKE_PRIVATE, INT_MAX);
  SYS(rt_sigprocmask, SIG_SETMASK, &callers_mask, NULL, sizeof callers_mask);
}
