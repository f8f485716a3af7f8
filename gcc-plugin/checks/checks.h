// The checks of memory accesses.
#ifndef RETTOKEN_PLUGIN_CHECKS_CHECKS_H
#define RETTOKEN_PLUGIN_CHECKS_CHECKS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// For each checked function, before the loop optimisers. In a mode whose probes are GCC's own,
// it adds only what those lack.
void add_checks(function *fn);
// Its parts for accesses that may touch only some of their bytes, or none.
void check_lanes(function *fn);
void check_extraction_targets(function *fn);

// After all else that goes into a checked function: gives its counted loops a version without
// checks, which runs if a test in front of the loop shows that they would all pass.
void hoist_loop_checks(function *fn);

// For each function, just before it is expanded to RTL.

// Records how many checks have survived the optimisers, for `rettoken doctor`.
void count_checks(function *fn);
// Turns tail calls of functions that may report an error, such as free, into ordinary calls. A tail
// call leaves no frame, so the report would lack the faulty line.
void keep_callers_visible(function *fn);

} // namespace rettoken

#endif
