/* What /proc says of this process and its threads. All of it is safe in a signal handler. */
#ifndef RETTOKEN_LIMITS_TASKS_H
#define RETTOKEN_LIMITS_TASKS_H

#include "base/sys.h"

/* The bytes of memory that the process holds, less the pages of files; 0 if that is unknown. */
size_t tasks_resident_bytes(void);

/* Whether a debugger is attached. */
bool tasks_are_traced(void);

/* The id of the oldest thread that keeps running, or 0 if all of them mostly wait. With several
 * threads it takes a moment, during which the caller counts as it says. */
long tasks_find_busy(bool caller_is_busy);

#endif
