// Follows a pointer back to its root: the object or the pointer that it was computed from.
#ifndef RETTOKEN_PLUGIN_BOUNDS_ROOTS_H
#define RETTOKEN_PLUGIN_BOUNDS_ROOTS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

struct Root {
  tree base;   // a variable, a parameter, a literal, or the SSA name of a pointer
  tree offset; // of the pointer from it, as a sum; null if that depends on the path taken
};

// Nothing if it may have several, or if it may have been moved to another object on purpose.
std::optional<Root> root_of(tree pointer, tree offset);

// For a variable, a parameter or a literal: its name in a report, and its RETTOKEN_BOUND origin.
std::string name_of_object(tree object);
int origin_of_object(tree object);

} // namespace rettoken

#endif
