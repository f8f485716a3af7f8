/* Sleeping, and waiting for signals. */
#include "base/signal_action.h"
#include "executor/sockets/threads.h"

long waits_sleep(struct call *call) {
  bool names_clock = call->number == SYS_clock_nanosleep;
  const long *a = call->argument, *times = a + (names_clock ? 2 : 0);
  bool absolute = names_clock && (a[1] & TIMER_ABSTIME);
  if (!times[0]) return -EFAULT;
  int64_t time = clock_length((const struct timespec *)times[0]);
  if (time < 0) return -EINVAL;
  /* Even a sleep of no length must come to rest, or a loop around it would never end. */
  int64_t deadline = absolute ? clock_moment((int)a[0], time) : clock_after(time ?: 1);
  if (threads_sleep(deadline) != -EINTR) return 0;
  if (times[1] && !absolute) *(struct timespec *)times[1] = clock_left(deadline);
  return -EINTR;
}

long waits_yield(struct call *call) {
  (void)call;
  threads_yield();
  threads_note_failed_poll();
  return 0;
}

long waits_for_handler(struct call *call) {
  const uint64_t *mask = call->number == SYS_pause ? NULL : (const uint64_t *)call->argument[0];
  return threads_wait(&(struct wait){.deadline = NEVER, .mask = mask});
}

struct signal_wait {
  struct wait wait;
  const struct user_thread *thread;
  uint64_t wanted;
};

static bool has_signal(struct wait *wait) {
  const struct signal_wait *signals = (const struct signal_wait *)wait;
  uint64_t pending = 0;
  SYS(rt_sigpending, &pending, sizeof pending);
  return (pending | signals->thread->pending) & signals->wanted;
}

long waits_for_signal(struct call *call) {
  static const struct timespec no_time;
  const long *a = call->argument;
  int64_t time = clock_length((const struct timespec *)a[2]);
  if (!a[0] || time < 0) return pass_on(call);
  struct signal_wait signals = {
      {.is_over = has_signal, .deadline = clock_after(time)}, current_thread, *(uint64_t *)a[0]};
  for (;;) {
    uint64_t own = current_thread->pending & signals.wanted;
    if (own) {
      int number = __builtin_ctzl(own) + 1;
      current_thread->pending &= ~signal_bit(number);
      if (a[1]) *(siginfo_t *)a[1] = (siginfo_t){.si_signo = number, .si_code = SI_TKILL};
      return number;
    }
    long result = PASS_ON(call, rt_sigtimedwait, a[0], a[1], (long)&no_time, a[3]);
    if (result != -EAGAIN || !time) return result;
    if ((result = threads_wait(&signals.wait))) return result == -EINTR ? result : -EAGAIN;
  }
}
