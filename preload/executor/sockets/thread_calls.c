/* Calls that name a thread, or set something for one. The kernel knows only the home thread. The
 * process keeps the id that it had in the start-up, which servers often note. */
#include "base/signal_action.h"
#include "executor/sockets/family.h"
#include "executor/sockets/threads.h"

long thread_calls_id(struct call *call) {
  return (call->number == SYS_getpid ? HOME_THREAD : current_thread)->id;
}

static struct user_thread *find(int id) {
  FOR_EACH_THREAD(thread) if (thread->id == id) return thread;
  return id == SYS(gettid, 0) ? HOME_THREAD : NULL;
}

long thread_calls_signal(struct call *call) {
  const long *a = call->argument + (call->number != SYS_tkill);
  struct user_thread *thread = find((int)a[0]);
  int number = (int)a[1];
  if (!thread) return pass_on(call);
  if (number < 0 || number > LAST_SIGNAL) return -EINVAL;
  if (number) thread->pending |= signal_bit(number);
  family_expect_signal(number);
  threads_deliver_signals();
  return 0;
}

long thread_calls_mask(struct call *call) {
  long result = pass_on(call);
  threads_deliver_signals();
  return result;
}

long thread_calls_signal_return(struct call *call) {
  current_thread->signals_handled++;
  return pass_on(call);
}

/* All threads make do with the home thread's settings. */
long thread_calls_setting(struct call *call) {
  if (current_thread == HOME_THREAD) return pass_on(call);
  if (call->number == SYS_sigaltstack && call->argument[1])
    *(stack_t *)call->argument[1] = (stack_t){.ss_flags = SS_DISABLE};
  return 0;
}

long thread_calls_scheduling(struct call *call) {
  if (call->argument[0] && !find((int)call->argument[0])) return pass_on(call);
  if (call->number == SYS_sched_setaffinity || call->number == SYS_sched_setparam ||
      call->number == SYS_sched_setscheduler)
    return 0;
  struct call own = *call;
  own.argument[0] = 0;
  return pass_on(&own);
}
