// GCC's headers, in the order that they need, and every difference between GCC's versions.
#ifndef RETTOKEN_PLUGIN_BASE_GCC_H
#define RETTOKEN_PLUGIN_BASE_GCC_H

#define INCLUDE_ALGORITHM
#define INCLUDE_MAP
#define INCLUDE_MEMORY
#define INCLUDE_SET
#define INCLUDE_STRING
#define INCLUDE_VECTOR

// GCC forbids some names that the standard headers use, so those must come first.
#include <optional>

// clang-format off
#include "gcc-plugin.h"
#include "backend.h"
#include "target.h"
#include "rtl.h"
#include "tree.h"
#include "gimple.h"
#include "memmodel.h"
#include "tm_p.h"
#include "calls.h"
#include "emit-rtl.h"
#include "tree-pass.h"
#include "ssa.h"
#include "cgraph.h"
#include "context.h"
#include "diagnostic-core.h"
#include "fold-const.h"
#include "stor-layout.h"
#include "attribs.h"
#include "cfganal.h"
#include "cfgloop.h"
#include "tree-eh.h"
#include "gimple-iterator.h"
#include "gimple-walk.h"
#include "gimplify.h"
#include "gimplify-me.h"
#include "tree-cfg.h"
#include "tree-dfa.h"
#include "tree-into-ssa.h"
#include "tree-ssa-loop.h"
#include "tree-ssa-loop-manip.h"
#include "tree-ssa-loop-niter.h"
#include "tree-scalar-evolution.h"
#include "tree-affine.h"
#include "builtins.h"
#include "langhooks.h"
#include "output.h"
#include "asan.h"
#include <plugin.h>
#include "cpplib.h"
#include "bversion.h"
// clang-format on

#include "rettoken-abi.h"

static_assert(BUILDING_GCC_MAJOR >= 12, "rettoken needs GCC 12 or newer");

namespace rettoken {

// Whether the source demands that a call be a tail call, so that no code may be put after it.
inline bool must_tail_call(gcall *call) {
  return gimple_call_must_tail_p(call) && gimple_call_tail_p(call);
}

} // namespace rettoken

#endif
