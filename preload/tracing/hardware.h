/* The coverage sources lbr and bts: the fork server traces each child with a perf event. */
#ifndef RETTOKEN_TRACING_HARDWARE_H
#define RETTOKEN_TRACING_HARDWARE_H

#include "trace-plan.h"

/* Call before the server starts, when the traced code is known. Does nothing for other sources, or
 * without a fuzzer. */
void hardware_start(const struct plan *plan);

#endif
