// The assembly that ends each object, and connects it to the runtime.
#ifndef RETTOKEN_PLUGIN_ARCH_MODULE_H
#define RETTOKEN_PLUGIN_ARCH_MODULE_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// The assembly of a constructor or a destructor; `array` is "init_array" or "fini_array".
std::string array_function(const char *array, const std::string &name, const char *group,
                           int priority, const std::string &body);

// `markers` are weak symbols to define; only whether they exist matters. Call this last, since it
// also writes the stubs that have been asked for.
void write_module(unsigned unit_flags, const std::set<std::string> &markers, bool reads_shadow);

} // namespace rettoken

#endif
