/* One leak check, from stopping the threads to the report. */
#ifndef RETTOKEN_LEAKS_CHECK_H
#define RETTOKEN_LEAKS_CHECK_H

#include "base/sys.h"

void check_leaks_init(void);

/* Returns whether it has reported leaks. If the function at `outermost` is among the callers, it
 * and what it has called hold no roots: their frames are full of what dead ones left behind. */
bool check_leaks(uintptr_t outermost);

#endif
