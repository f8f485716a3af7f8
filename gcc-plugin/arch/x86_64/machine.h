// What the passes must know of the machine, apart from its instructions.
#ifndef RETTOKEN_PLUGIN_ARCH_MACHINE_H
#define RETTOKEN_PLUGIN_ARCH_MACHINE_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// Whether GCC is compiling for a target that rettoken supports. If not, it reports an error.
bool machine_is_supported();
// Sets the compiler flags that the inline checks depend on.
void set_machine_flags();

// Whether the function keeps a variable in the register that our code overwrites, as with
// `register long x asm("r11")`. Such a function cannot be checked.
bool reserves_scratch_register(function *fn);

// How many bits a load or a store of a value touches: it leaves the padding of a long double alone.
inline HOST_WIDE_INT bits_touched(machine_mode mode, HOST_WIDE_INT size_in_bits) {
  return mode == XFmode ? 80 : size_in_bits;
}

} // namespace rettoken

#endif
