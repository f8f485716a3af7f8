/* Measures a few runs now and then, with all their checks on, and asks for a switch of mode when
 * another build would be faster. It also notes the heap tier that each run reaches. */
#ifndef RETTOKEN_SWITCHING_SAMPLING_H
#define RETTOKEN_SWITCHING_SAMPLING_H

#include "server/shared.h"

/* Call before each run, in the process that runs the input or forks for it. */
void sampling_begin_run(void);
/* Call after each run, before the fuzzer is told. This reads the coverage map, which the fuzzer
 * then changes. */
void sampling_end_run(enum executor executor);

#endif
