/* Cuts short the slow runs that ration.h has no time for. To the fuzzer such a run ends well, with
 * no coverage of its own. */
#ifndef RETTOKEN_EXECUTOR_CUTOFF_H
#define RETTOKEN_EXECUTOR_CUTOFF_H

#include "server/shared.h"

/* Call in the server, before the snapshot's memory is saved. Without it the others do nothing. */
void cutoff_prepare(void);

/* Call once the input is there. `is_first` says that the run needs a new runner. */
void cutoff_begin_run(enum executor executor, bool is_first);

/* Call in a new runner. */
void cutoff_begin_runner(void);

/* Call in the runner, around the program's part of a run. */
void cutoff_start_timer(void);
void cutoff_stop_timer(void);

/* Call in the process that answers for the run. Returns whether it was cut short. */
bool cutoff_end_run(void);

#endif
