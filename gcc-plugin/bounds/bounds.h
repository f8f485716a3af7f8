// Checks against the bounds that the compiler knows.
#ifndef RETTOKEN_PLUGIN_BOUNDS_BOUNDS_H
#define RETTOKEN_PLUGIN_BOUNDS_BOUNDS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

void register_bounds_attribute();

// Array members. Every mode gets the same markers, so that all count the same edges.

// For each function, before it is lowered: GCC would soon fold the members' names away.
void mark_member_bounds(function *fn);
// Between optimisers: removes the markers that have become needless, and so frees their objects.
// Returns whether there were any.
bool prune_member_markers(function *fn);
// Turns the markers into checks, or only removes them.
void lower_member_markers(function *fn, bool checked);

// Whole objects.

struct BoundedAccess {
  tree pointer, offset; // the latter in bytes
  HOST_WIDE_INT size;
  bool write;
  location_t where;
};

struct ObjectCheck {
  gimple_seq steps = nullptr;
  // The variable or literal that the access is now sure to stay in, if its size can be trusted.
  tree object = NULL_TREE;
};
ObjectCheck check_object_bounds(function *fn, const BoundedAccess &access);

// The variable that a pointer was computed from, or null.
tree variable_behind(tree pointer);

// Checks where the buffers of libc's functions begin. The runtime sees to the rest of each.
void check_libc_buffers(function *fn);

} // namespace rettoken

#endif
