// Reads the template of a program's asm statement.
#ifndef RETTOKEN_PLUGIN_ARCH_TEMPLATES_H
#define RETTOKEN_PLUGIN_ARCH_TEMPLATES_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// The numbers of the operands that an instruction is sure to access, if they are in memory. Others
// may only tell the compiler what the code depends on, and need not be valid.
std::set<unsigned> accessed_operands(const char *text);

} // namespace rettoken

#endif
