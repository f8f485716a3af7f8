/* Rations the time that goes to slow runs, under slow_runs=ration.
 *
 * A few inputs that take a hundred times the usual time can use up most of a campaign. So a run
 * meets a gate when it has taken several times the usual, and another much later. The time beyond
 * each gate has a share of the campaign. While that share is used up, the gate lets a run through
 * only if it has taken an edge that is new to the gate. This file decides; cutoff.h acts. */
#ifndef RETTOKEN_EXECUTOR_RATION_H
#define RETTOKEN_EXECUTOR_RATION_H

#include "server/shared.h"

/* Call once in the server. False if there is no memory. */
bool ration_prepare(void);

/* `is_first` says that the run needs a new runner. */
void ration_begin_run(enum executor executor, bool is_first);
void ration_end_run(bool was_cut);

/* How long the last run could have taken before the first gate; 0 if it had none. */
uint64_t ration_usual_limit(void);

/* When the run next comes to a gate whose share is used up, in the nanoseconds of sys_now. 0 if it
 * may go on to its end. */
uint64_t ration_next_gate(void);

/* Call at that time. Whether the run may pass all the same. */
bool ration_lets_pass(void);

#endif
