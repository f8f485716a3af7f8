/* Timers. A forked child has none, so those that a run sets are stopped at its end. */
#include "executor/syscalls/run.h"

#include <sys/time.h>

enum { MOST_TIMERS = 16 };

static int timers[MOST_TIMERS];
static unsigned timer_count;

static bool stop_interval_timers(void) {
  static const struct itimerval stopped;
  for (int kind = ITIMER_REAL; kind <= ITIMER_PROF; kind++) SYS(setitimer, kind, &stopped, NULL);
  return true;
}

static long set_interval_timer(struct call *call) {
  static const struct undo undo = {.undo = stop_interval_timers};
  if (call->number == SYS_alarm && !(unsigned)call->argument[0]) return call_make(call);
  run.may_get_signal = true;
  run_note_change(&undo);
  return call_make(call);
}
const struct rule rule_interval_timer = {.in_run = set_interval_timer};

static bool delete_timers(void) {
  for (unsigned i = 0; i < timer_count; i++) SYS(timer_delete, timers[i]);
  return true;
}

static long create_timer(struct call *call) {
  static const struct undo undo = {.undo = delete_timers};
  unsigned place = __atomic_fetch_add(&timer_count, 1, __ATOMIC_RELAXED);
  if (place >= MOST_TIMERS) return CALL_REFUSED;
  run.may_get_signal = true;
  run_note_change(&undo);
  long result = call_make(call);
  timers[place] = result == 0 ? *(const int *)call->argument[2] : -1;
  return result;
}
const struct rule rule_new_timer = {.in_run = create_timer};
