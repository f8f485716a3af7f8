#include "base/watchdog.h"

#include "base/process.h"

#include <errno.h>
#include <unistd.h>

static void (*handlers[TIMER_USES])(ucontext_t *);
static struct kernel_action libc_action;
static bool installed;

static void on_signal(int number, siginfo_t *info, void *context) {
  unsigned use = info->si_value.sival_int;
  if (info->si_code == SI_TIMER && use < TIMER_USES && handlers[use])
    handlers[use](context);
  else if ((uintptr_t)libc_action.handler > (uintptr_t)SIG_IGN)
    libc_action.handler(number, info, context);
}

void watchdog_install(int number, void (*handler)(int, siginfo_t *, void *)) {
  unsigned long flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | KERNEL_SA_RESTORER;
  /* A report's own faults and system calls need their signals. */
  uint64_t held = ~(signal_bit(SIGSEGV) | signal_bit(SIGSYS));
  set_action(number, &(struct kernel_action){handler, flags, sys_signal_return, held}, NULL);
}

void watchdog_set_handler(enum timer_use use, void (*handler)(ucontext_t *)) {
  handlers[use] = handler;
  installed = true;
  watchdog_reclaim_signal();
  change_signal_mask(SIG_UNBLOCK, signal_bit(TIMER_SIGNAL));
}

void watchdog_reclaim_signal(void) {
  struct kernel_action current;
  if (!installed || set_action(TIMER_SIGNAL, NULL, &current) != 0 || current.handler == on_signal)
    return;
  libc_action = current;
  watchdog_install(TIMER_SIGNAL, on_signal);
}

int watchdog_create(enum timer_use use, clockid_t clock, long thread) {
  struct sigevent event = {.sigev_value.sival_int = use,
                           .sigev_signo = TIMER_SIGNAL,
                           .sigev_notify = thread ? SIGEV_THREAD_ID : SIGEV_SIGNAL,
                           ._sigev_un._tid = (pid_t)thread};
  int timer = -1, error = errno;
  /* Through libc the executor sees the call, and deletes the timer at the run's end. */
  long result = this_run.by_reset ? syscall(SYS_timer_create, (long)clock, &event, &timer)
                                  : SYS(timer_create, clock, &event, &timer);
  errno = error;
  return result == 0 ? timer : -1;
}

static struct timespec time_of(long milliseconds) {
  return (struct timespec){milliseconds / 1000, milliseconds % 1000 * 1000000};
}

void watchdog_set(int timer, long first_ms, long period_ms) {
  struct itimerspec setting = {time_of(period_ms), time_of(first_ms)};
  SYS(timer_settime, timer, 0, &setting, NULL);
}

void watchdog_set_at(int timer, uint64_t when) {
  struct itimerspec setting = {.it_value = {(long)(when / 1000000000), (long)(when % 1000000000)}};
  SYS(timer_settime, timer, TIMER_ABSTIME, &setting, NULL);
}
