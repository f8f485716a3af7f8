/* One leak check, from stopping the threads to the report. */
#ifndef RETTOKEN_LEAKS_CHECK_H
#define RETTOKEN_LEAKS_CHECK_H

#include "base/sys.h"

void check_leaks_init(void);

/* Returns whether it has reported leaks. If the function at `outermost`, such as exit, is among the
 * callers, its frame and those below are not scanned. Their unused slots hold stale pointers from
 * earlier calls, which would hide leaks. */
bool check_leaks(uintptr_t outermost);

#endif
