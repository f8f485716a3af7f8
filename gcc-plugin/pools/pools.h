// Poison inside the program's own memory: pools, and the spare capacity of vectors.
#ifndef RETTOKEN_PLUGIN_POOLS_POOLS_H
#define RETTOKEN_PLUGIN_POOLS_POOLS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// Whether to define the macro that turns on libstdc++'s annotations: in C++, unless the command
// line names it.
bool wants_vector_annotations();
// Sends libstdc++'s annotation to __rettoken_vector. Call before the function is lowered.
void redirect_vector_annotation(function *fn);
// Call just before a function is written out.
void mark_if_annotated(function *fn);

// For a function without checks: has the runtime unpoison each word of a pool that it touches.
void reveal_poisoned_contents(function *fn);

} // namespace rettoken

#endif
