// What edges.cc and compares.cc share.
#ifndef RETTOKEN_PLUGIN_COVERAGE_COMPARES_H
#define RETTOKEN_PLUGIN_COVERAGE_COMPARES_H

#include "gcc-plugin/arch/x86_64/instructions.h"

namespace rettoken {

// Hands out one function's bytes of the coverage map.
struct Counters {
  unsigned function_number;
  size_t count = 0;

  // Takes so many more, and returns the first of them.
  Counter take(size_t more) {
    count += more;
    return {function_number, count - more};
  }
};

void add_comparison_feedback(function *fn, Counters *counters);

} // namespace rettoken

#endif
