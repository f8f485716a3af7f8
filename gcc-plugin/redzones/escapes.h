// Finds the variables that a pointer may outlive. Only those need a fake frame.
#ifndef RETTOKEN_PLUGIN_REDZONES_ESCAPES_H
#define RETTOKEN_PLUGIN_REDZONES_ESCAPES_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// The function's locals whose address may be stored, returned, or kept by a callee.
std::set<tree> escaping_variables(function *fn);

} // namespace rettoken

#endif
