/* What a runner knows of the run under way, and how that run is undone.
 *
 * All of this lies in private memory, as do the rules' own notes. A reset puts that memory back, so
 * each run finds them empty. */
#ifndef RETTOKEN_EXECUTOR_SYSCALLS_RUN_H
#define RETTOKEN_EXECUTOR_SYSCALLS_RUN_H

#include "base/thread.h"
#include "executor/syscalls/rule.h"

struct run {
  bool retired;        /* the run goes on to its end, but its process will not be reset */
  bool has_effects;    /* it has changed something outside the process, such as a file */
  bool may_get_signal; /* it has set a timer or sent a signal */
  bool has_had_threads;
  bool is_cut; /* it is ended early, perhaps in the middle of the runtime's work */
  int process_id;
};
extern struct run run;

/* The calls that this thread is within. A signal handler that exits or jumps away leaves one
 * unfinished, and its rule may then have made a change without noting it. */
extern THREAD_LOCAL unsigned run_calls_unfinished;

/* Applies a call's rule in a run. It returns CALL_ENDS_RUN only if the runner can be reset. */
long run_take_call(struct call *call);

/* One kind of change that a run has made to its process. */
struct undo {
  /* If set, takes the change back at the run's end. False if that failed, which ends the runner. */
  bool (*undo)(void);
  /* If set, makes real what was only pretended for the sake of undoing, as the runner retires. */
  void (*on_retiring)(void);
};

/* Has `undo` called at this run's end, once however often this is called. */
void run_note_change(const struct undo *undo);

/* Takes back all changes, the last kind first. */
bool run_undo(void);

/* Gives up resetting, at a call that cannot be undone. The run then goes on as a forked one would:
 * it ends by ending its process, and the server answers for it. The call is noted as the reason. */
void run_retire(const struct call *call);
/* The same for a reason that is no call; it is a word for the statistics. */
void run_retire_for(const char *reason);

/* Returns `result`, having noted an effect outside the process unless it is an error. */
static inline long run_note_effect(long result) {
  if (result >= 0) run.has_effects = true;
  return result;
}

#endif
