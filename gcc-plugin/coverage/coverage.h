// The feedback that guides a fuzzer: edge counters, progress in comparisons, and a dictionary.
#ifndef RETTOKEN_PLUGIN_COVERAGE_COVERAGE_H
#define RETTOKEN_PLUGIN_COVERAGE_COVERAGE_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// For each function, before it gets any check.
void add_coverage(function *fn);
void add_to_code_hash(function *fn);

// For the unit, at its end: these write out what its functions have added up to.
void finish_dictionary();
void finish_code_hash();

} // namespace rettoken

#endif
