// Finds the checks of a counted loop that move by a constant step from turn to turn.
#ifndef RETTOKEN_PLUGIN_CHECKS_SWEEPS_H
#define RETTOKEN_PLUGIN_CHECKS_SWEEPS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// All trees here can be worked out in front of the loop.

// A value that is `first` in the first turn, and `step` more in each one after.
struct Series {
  tree first;
  HOST_WIDE_INT step;

  // Its value after `turns` turns. The sum wraps.
  tree after(tree turns) const;
};

// Probes that move together. In each turn their bytes lie in [low, high] from `address`.
struct ProbeSweep {
  Series address;
  HOST_WIDE_INT low, high;
};

struct BoundSweep {
  Series index;
  tree limit;
};

struct Sweeps {
  class loop *cycle;
  // GCC's count of the turns after the first, and the condition under which it is meant to hold.
  tree repeats, is_counted;
  // The loop is left when `left` and `right` compare as `relation` says.
  tree_code relation;
  Series left, right;

  std::vector<ProbeSweep> probe_sweeps;
  std::vector<BoundSweep> bound_sweeps;
  std::vector<gasm *> probes, comparisons; // the checks that those stand for
  unsigned statements;

  // The edge counters that each turn passes before the exit, and those after it. They are listed
  // only if a loop without those checks is sure to make all its turns.
  std::vector<gasm *> early_counters, late_counters;
};

// Nothing unless the loop has one usual exit, a count, and nothing in it that could poison memory.
// Only checks that every turn makes are listed.
std::optional<Sweeps> sweeps_of(class loop *cycle);

} // namespace rettoken

#endif
