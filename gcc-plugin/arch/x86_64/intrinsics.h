// The memory that a vector intrinsic touches, where GCC keeps it as a call of a built-in function.
#ifndef RETTOKEN_PLUGIN_ARCH_INTRINSICS_H
#define RETTOKEN_PLUGIN_ARCH_INTRINSICS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// One range of memory, made of lanes of equal size.
struct IntrinsicAccess {
  tree pointer;
  bool write;
  HOST_WIDE_INT lane_size, lanes = 1;
  // Enables lanes by its bits or, if it is a vector, by the signs of its elements. Null for all.
  tree mask = NULL_TREE;
  bool packed = false; // the enabled lanes lie side by side in memory
  // For a gather or a scatter: lane n is at pointer + indices[n] * scale.
  tree indices = NULL_TREE, scale = NULL_TREE;
};

std::vector<IntrinsicAccess> intrinsic_accesses(gimple *statement);

} // namespace rettoken

#endif
