/* Measures a few runs now and then, with all their checks on, and asks for a switch of mode when
 * another build would be faster. It also notes the heap tier that each run reaches. */
#ifndef RETTOKEN_SWITCHING_SAMPLING_H
#define RETTOKEN_SWITCHING_SAMPLING_H

#include "server/shared.h"

/* In the process that runs the input, or forks for it. */
void sampling_begin_run(void);
/* Before the fuzzer hears of the run's end, since it then changes the map. */
void sampling_end_run(enum executor executor);

#endif
