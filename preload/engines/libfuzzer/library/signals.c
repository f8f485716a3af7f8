/* Stands between libFuzzer and sigaction. */
#include "arch/x86_64/context.h"
#include "engines/libfuzzer/library/host.h"

#include <sys/time.h>

int __real_sigaction(int number, const struct sigaction *action, struct sigaction *old);

static void (*check_for_timeout)(int number, siginfo_t *info, void *context);

/* libFuzzer allocates as it reports a timeout, so it must not interrupt the allocator. */
static void on_alarm(int number, siginfo_t *info, void *context) {
  struct itimerval timer;
  if (__rettoken_libfuzzer_host.is_in_runtime(context_pc(context)) &&
      getitimer(ITIMER_REAL, &timer) == 0) {
    timer.it_value = (struct timeval){.tv_usec = 1000};
    setitimer(ITIMER_REAL, &timer, NULL);
  } else {
    check_for_timeout(number, info, context);
  }
}

/* libFuzzer leaves a signal to a sanitizer that handles it, but cannot see the runtime's handlers.
 */
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old);
int __wrap_sigaction(int number, const struct sigaction *action, struct sigaction *old) {
  if (!action || __rettoken_libfuzzer_host.reports_signal[number])
    return __real_sigaction(number, NULL, old);
  struct sigaction changed = *action;
  if (number == SIGALRM) {
    check_for_timeout = action->sa_sigaction;
    changed.sa_sigaction = on_alarm;
  }
  return __real_sigaction(number, &changed, old);
}
