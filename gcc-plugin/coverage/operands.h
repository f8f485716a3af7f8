// Lets the runtime see the operands of a function's comparisons, when a fuzzer asks for them.
#ifndef RETTOKEN_PLUGIN_COVERAGE_OPERANDS_H
#define RETTOKEN_PLUGIN_COVERAGE_OPERANDS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// For comparisons of integers, and switches. Call it before the checks add comparisons of theirs.
void add_integer_sites(function *fn);
// For each memcmp that GCC may yet expand in line. Call it after the checks, which turn those that
// they cover into calls of the runtime's memcmp.
void add_memcmp_sites(function *fn);

} // namespace rettoken

#endif
