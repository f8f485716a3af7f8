/* Most runs only read their input and a few of the system's files, and print to /dev/null. In a
 * short run the kernel would take more time for that than the program. So a runner answers those
 * calls from memory, and the kernel *lags*: it has not seen the files opened, and the input file
 * still holds an earlier input.
 *
 * At the first call that might notice, the runner *catches up*: it writes the input file, and
 * really opens and sets what the program has opened and set. The rest of that run goes to the
 * kernel, but for what streams.h buffers. */
#ifndef RETTOKEN_EXECUTOR_SHORTCUTS_SHORTCUTS_H
#define RETTOKEN_EXECUTOR_SHORTCUTS_SHORTCUTS_H

#include "executor/syscalls/rule.h"

/* Call at the snapshot. False if there is no memory. */
bool shortcuts_prepare(void);

/* Call before each run. If `files_may_have_changed`, the input has been delivered already. */
void shortcuts_begin_run(bool files_may_have_changed);

/* Returns the call's result, or CALL_REFUSED if it is to meet its rule. */
long shortcuts_take_call(struct call *call);

#endif
