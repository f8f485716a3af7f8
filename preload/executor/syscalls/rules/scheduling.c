/* How threads are scheduled. A thread's settings end with it, so only the main thread's matter. Of
 * those, its cores can be put back, but an unprivileged process cannot regain its priority. */
#include "executor/syscalls/run.h"

#include <sched.h>
#include <sys/resource.h>

static int thread_named(long argument) { return (int)argument ?: (int)SYS(gettid, 0); }

static bool was_started_by_run(int thread) {
  return thread != run.process_id && SYS(tgkill, run.process_id, thread, 0) == 0;
}

static long set_policy(struct call *call) {
  return was_started_by_run(thread_named(call->argument[0])) ? call_make(call) : CALL_REFUSED;
}
const struct rule rule_scheduling_policy = {.in_run = set_policy};

static long set_priority(struct call *call) {
  enum { NICEST = 20 }; /* the kernel's getpriority returns this, less the nice value */
  if ((int)call->argument[0] != PRIO_PROCESS) return CALL_REFUSED;
  int thread = thread_named(call->argument[1]);
  bool is_same = NICEST - SYS(getpriority, PRIO_PROCESS, thread) == (int)call->argument[2];
  return is_same || was_started_by_run(thread) ? call_make(call) : CALL_REFUSED;
}
const struct rule rule_priority = {.in_run = set_priority};

static cpu_set_t first_cores;
static bool knows_first_cores;

static bool undo_cores(void) {
  return SYS(sched_setaffinity, run.process_id, sizeof first_cores, &first_cores) == 0;
}

static long set_cores(struct call *call) {
  static const struct undo undo = {.undo = undo_cores};
  if (thread_named(call->argument[0]) != run.process_id) return set_policy(call);
  if (!knows_first_cores) {
    if (SYS(sched_getaffinity, run.process_id, sizeof first_cores, &first_cores) < 0)
      return CALL_REFUSED;
    knows_first_cores = true;
    run_note_change(&undo);
  }
  return call_make(call);
}
const struct rule rule_cores = {.in_run = set_cores};
