/* Whether the processor's branch tracing can be used, and why not. */
#ifndef RETTOKEN_LOADER_TARGET_HARDWARE_H
#define RETTOKEN_LOADER_TARGET_HARDWARE_H

#include "common/perf/perf.h"

/* Starts to trace this thread with COVERAGE_LBR or COVERAGE_BTS, and fills in `found`. Returns what
 * stands in the way, or NULL. */
const char *hardware_try(enum coverage_source source, struct plan_hardware *found,
                         struct perf *perf, const struct sink *sink);

/* Fails if the source needs hardware that cannot be used. */
struct plan_hardware hardware_require(enum coverage_source source);

#endif
