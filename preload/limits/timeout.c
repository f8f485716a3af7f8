#include "limits/timeout.h"

#include "arch/x86_64/context.h"
#include "base/thread.h"
#include "base/watchdog.h"
#include "common/options.h"
#include "limits/spin.h"
#include "limits/tasks.h"
#include "report/output.h"
#include "report/writer.h"

#include <errno.h>
#include <sys/wait.h>

enum {
  LOOK_GAP_MS = 2,
  RETRY_MS = 500,         /* for a signal that was lost */
  LONGEST_NAP_MS = 250,   /* a longer sleep is taken for the hang itself */
  MOST_NAPPING_MS = 1000, /* the same for all of them together */
  CHILDS_LEAD_MS = 1500,  /* to report, before the parent that waits for it does */
};

static struct {
  long deadline, process; /* the process is 0 if there is no limit */
  int timer;
  long thread;  /* the one that is watched, once the time is up */
  long napped;  /* in milliseconds */
  bool napping; /* the watched thread is in finish_sleep */
  bool waits;   /* no thread was running */
  bool chosen;
  long reporter; /* the thread that has ended the watch */
} timeout;

static long now_ms(void) { return (long)(sys_now() / 1000000); }

static __attribute__((noreturn)) void await_end(void) {
  for (;;) SYS(pause, 0);
}

static void print_timeout(const void *unused) {
  (void)unused;
  output("timeout after %u ms in thread T%u\n", options.timeout_ms, this_thread.number);
  writer_print_stack();
  output("The thread %s there. The limit is timeout_ms=%u.\n\n",
         timeout.waits ? "mostly waits" : "keeps running", options.timeout_ms);
}

static void report_timeout(void) {
  long nobody = 0;
  if (!__atomic_compare_exchange_n(&timeout.reporter, &nobody, SYS(gettid, 0), false,
                                   __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
    await_end();
  SYS(timer_delete, timeout.timer);
  writer_report_at("timeout", print_timeout, NULL, spin_stack());
}

static void set_timer(long thread, long first_ms) {
  timeout.timer = watchdog_create(TIMER_FOR_TIMEOUT, CLOCK_MONOTONIC, thread);
  if (timeout.timer < 0)
    sys_fatal("cannot make a timer for timeout_ms; raise `ulimit -i`, or leave the option out");
  watchdog_set(timeout.timer, first_ms, RETRY_MS);
}

/* A child that spins says more than the parent that waits for it. */
static void let_children_report(void) {
  for (long end = now_ms() + CHILDS_LEAD_MS; now_ms() < end;) {
    siginfo_t child = {0};
    if (SYS(waitid, P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT, NULL) != 0 || child.si_pid)
      return;
    SYS(nanosleep, &(struct timespec){.tv_nsec = 10000000}, NULL);
  }
}

/* The signal has cut a sleep short, which the program must not notice. The kernel can take up most
 * kinds again until the handler returns. False if it cannot, or if the sleep is a long one. */
static bool finish_sleep(ucontext_t *context) {
  long began = now_ms();
  if (timeout.napped >= MOST_NAPPING_MS) return false;
  timeout.napping = true;
  watchdog_set(timeout.timer, LONGEST_NAP_MS, RETRY_MS);
  uint64_t mask = change_signal_mask(SIG_UNBLOCK, signal_bit(TIMER_SIGNAL));
  long result = SYS(restart_syscall, 0);
  change_signal_mask(SIG_SETMASK, mask);
  timeout.napping = false;
  timeout.napped += now_ms() - began;
  context_set_syscall_result(context, result);
  return result != -EINTR;
}

static void choose_thread(const ucontext_t *context) {
  SYS(timer_delete, timeout.timer);
  bool is_waiting = context_is_before_syscall(context) || context_syscall_was_cut_short(context);
  long busy = tasks_find_busy(!is_waiting);
  timeout.waits = !busy;
  if (timeout.waits) let_children_report();
  /* The main thread may have ended. */
  timeout.thread = busy ?: SYS(gettid, 0);
  set_timer(timeout.thread, 1);
}

static void on_timer(ucontext_t *context) {
  long self = SYS(gettid, 0);
  if (timeout.napping || timeout.reporter || writer_is_busy()) return;
  if (!__atomic_exchange_n(&timeout.chosen, true, __ATOMIC_SEQ_CST)) choose_thread(context);
  bool cut_short = context_syscall_was_cut_short(context);
  if (self != timeout.thread) {
    if (cut_short) await_end();
    return;
  }
  spin_look(context, report_timeout);
  if (cut_short && !finish_sleep(context)) report_timeout();
  watchdog_set(timeout.timer, LOOK_GAP_MS, RETRY_MS);
}

void timeout_start(void) {
  if (!options.timeout_ms) return;
  timeout.deadline = now_ms() + options.timeout_ms;
  timeout.process = SYS(getpid, 0);
  watchdog_set_handler(TIMER_FOR_TIMEOUT, on_timer);
  set_timer(0, options.timeout_ms);
}

/* A child that is forked after the deadline ends with its parent's report, or on its own. */
void timeout_after_fork(void) {
  if (!timeout.process || timeout.chosen) return;
  long left = timeout.deadline - now_ms();
  timeout.process = SYS(getpid, 0);
  set_timer(0, left > 0 ? left : 1);
}

void timeout_refuse_exit(void) {
  if (timeout.process && spin_has_looked() && timeout.process == SYS(getpid, 0) &&
      timeout.reporter != SYS(gettid, 0) && !writer_is_busy()) {
    change_signal_mask(SIG_BLOCK, signal_bit(TIMER_SIGNAL));
    report_timeout();
  }
}
