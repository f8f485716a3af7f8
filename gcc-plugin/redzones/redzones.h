// Puts redzones around local variables, allocas and globals.
#ifndef RETTOKEN_PLUGIN_REDZONES_REDZONES_H
#define RETTOKEN_PLUGIN_REDZONES_REDZONES_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// For each checked function, just before it is expanded to RTL.
void protect_stack(function *fn);

// For each function: makes the constructor and destructor that GCC builds for ASan's globals call
// our runtime instead.
void redirect_asan_calls(function *fn);

// For the unit, before its functions are instrumented.
void expose_static_aggregates();
void grow_common_symbols();
void pad_variables();
// For the unit, at its end: lists the common symbols that were grown, and the padded variables.
void finish_common_symbols();
void finish_padded_variables();

} // namespace rettoken

#endif
