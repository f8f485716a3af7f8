// Lets checks use the processor's indexed addresses.
#ifndef RETTOKEN_PLUGIN_ARCH_ADDRESSING_H
#define RETTOKEN_PLUGIN_ARCH_ADDRESSING_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// Writes the memory operands of the function's checks as base + index * scale + displacement. GCC
// would work out an address that both a check and its access use with instructions of their own,
// for which the access must then wait. Call it after all optimisers, which would undo it.
void index_check_operands(function *fn);

} // namespace rettoken

#endif
