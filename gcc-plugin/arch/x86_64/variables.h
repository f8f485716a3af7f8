// Writes the padding around static variables, and lists them for the runtime.
#ifndef RETTOKEN_PLUGIN_ARCH_VARIABLES_H
#define RETTOKEN_PLUGIN_ARCH_VARIABLES_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// What a rettoken_padded is made from.
struct PaddedVariable {
  std::string symbol, group; // the latter is empty unless it is COMDAT
  std::string name, place;
  HOST_WIDE_INT size = 0, left = 0, right = 0;
  bool is_thread_local = false;
};

// Adds zeros to the current section, and then more up to a multiple of `alignment`.
void write_padding(HOST_WIDE_INT size, HOST_WIDE_INT alignment);

// Call it before write_module.
void write_padded_variables(const std::vector<PaddedVariable> &variables);

} // namespace rettoken

#endif
