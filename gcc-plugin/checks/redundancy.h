// Finds a function's accesses, and keeps those whose check could tell something new.
#ifndef RETTOKEN_PLUGIN_CHECKS_REDUNDANCY_H
#define RETTOKEN_PLUGIN_CHECKS_REDUNDANCY_H

#include "gcc-plugin/checks/accesses.h"

namespace rettoken {

// An access that needs a check, and what is known when it is made.
struct Needed {
  Access access;
  unsigned range; // a number that it shares with all accesses of the same bytes
  // The ranges from the same pointer and index that are known to be good.
  std::vector<unsigned> neighbours;
  // The nearest byte after it that one of those has probed.
  std::optional<HOST_WIDE_INT> next_good;
};

// Each comes after those that dominate it. May add loop preheaders to the function.
std::vector<Needed> accesses_to_check(function *fn);

// Whether an iteration may poison memory, or leave the loop anywhere but at an exit edge.
bool prevents_hoisting(const std::vector<basic_block> &body);

// The loop's blocks, each after those that dominate it.
std::vector<basic_block> body_of(class loop *cycle);

} // namespace rettoken

#endif
