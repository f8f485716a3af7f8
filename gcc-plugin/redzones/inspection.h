// Recognises code that inspects its stack, and would be misled by a variable in a fake frame: code
// that measures the stack's depth or direction, and collectors that scan the stack for pointers.
#ifndef RETTOKEN_PLUGIN_REDZONES_INSPECTION_H
#define RETTOKEN_PLUGIN_REDZONES_INSPECTION_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// For each function, before it is optimised or inlined.
void note_stack_inspection(function *fn);

// The rest is known once every function has been seen.

// Whether the variable's address serves as a position on the stack.
bool marks_stack_position(tree variable);
// Whether the unit inspects the stack in a way that may involve other units' variables.
bool unit_inspects_stack();

} // namespace rettoken

#endif
