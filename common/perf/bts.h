/* Reads the branch trace store, which has a record for every taken branch. */
#ifndef RETTOKEN_COMMON_PERF_BTS_H
#define RETTOKEN_COMMON_PERF_BTS_H

#include "common/perf/decoding.h"

/* Decodes all that is in the rings. Returns true if the kernel may have stopped the event for want
 * of room. */
bool bts_drain(const struct ring *records, const struct ring *aux, const struct sink *sink);

#endif
