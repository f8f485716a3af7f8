#include "executor/syscalls/run.h"

#include "executor/syscalls/cause.h"
#include "executor/syscalls/watch.h"
#include "server/descriptors.h"
#include "server/shared.h"

#include <sys/prctl.h>

struct run run;
THREAD_LOCAL unsigned run_calls_unfinished;

/* With room for every kind that there is, and a NULL after the last. */
static const struct undo *changes[32];

void run_note_change(const struct undo *undo) {
  for (size_t i = 0; i < COUNT_OF(changes) - 1; i++) {
    const struct undo *found = __atomic_load_n(&changes[i], __ATOMIC_RELAXED);
    if (found == undo ||
        (!found && __atomic_compare_exchange_n(&changes[i], &found, undo, false, __ATOMIC_SEQ_CST,
                                               __ATOMIC_SEQ_CST)) ||
        found == undo)
      return;
  }
  run_retire_for("changes");
}

bool run_undo(void) {
  size_t count = 0;
  while (changes[count]) count++;
  bool done = true;
  while (count--)
    if (changes[count]->undo) done &= changes[count]->undo();
  return done;
}

/* Returns false if another thread, or an earlier call, has done so. */
static bool mark_retired(void) {
  return !__atomic_exchange_n(&run.retired, true, __ATOMIC_SEQ_CST);
}

static void become_like_a_fork(void) {
  for (const struct undo *const *change = changes; *change; change++)
    if ((*change)->on_retiring) (*change)->on_retiring();
  descriptors_close_own();
  SYS(prctl, PR_SET_THP_DISABLE, 0);
}

void run_retire(const struct call *call) {
  if (!mark_retired()) return;
  cause_of_call(&shared->retired, call);
  become_like_a_fork();
}

void run_retire_for(const char *reason) {
  if (!mark_retired()) return;
  shared->retired = cause_named(reason);
  become_like_a_fork();
}

long run_take_call(struct call *call) {
  if (UNLIKELY(call->number == CALL_REAL_SIGSYS)) {
    run_retire_for("sigsys");
    return 0;
  }
  const struct rule *rule = rule_of(call->number);
  if (LIKELY(!run.retired)) {
    /* A call that is simply made has nothing to note, however it ends. */
    if (rule->in_run == call_make) return call_make(call);
    run_calls_unfinished++;
    long result = rule->in_run ? rule->in_run(call) : CALL_REFUSED;
    run_calls_unfinished--;
    if (result == CALL_ENDS_RUN && run_calls_unfinished)
      run_retire_for("signal");
    else if (LIKELY(result != CALL_REFUSED))
      return result;
    run_retire(call);
  }
  return rule->when_retired ? rule->when_retired(call) : call_make(call);
}
