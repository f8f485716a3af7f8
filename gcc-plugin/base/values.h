// What can be told of a value from the statements that compute it.
#ifndef RETTOKEN_PLUGIN_BASE_VALUES_H
#define RETTOKEN_PLUGIN_BASE_VALUES_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

const unsigned HOST_WIDE_INT unbounded = HOST_WIDE_INT_M1U;
// Sums and products of numbers below this cannot overflow.
const unsigned HOST_WIDE_INT bound_limit = HOST_WIDE_INT_1U << 31;

// Null unless `value` is an SSA name that an assignment defines.
gassign *definition_of(tree value);

// The n for which 0 <= value <= n follows from the arithmetic alone, or `unbounded`. GCC's value
// ranges will not do: they assume that accesses are in bounds.
unsigned HOST_WIDE_INT upper_bound(tree value, int depth = 0);

} // namespace rettoken

#endif
