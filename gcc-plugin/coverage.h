// What the parts of the coverage pass share.
#ifndef RETTOKEN_PLUGIN_COVERAGE_H
#define RETTOKEN_PLUGIN_COVERAGE_H

#include "emit.h"

namespace rettoken {

// One function's bytes of the fuzzer's map.
struct Counters {
  unsigned label;
  size_t count = 0;

  // Takes so many more, and returns the first as an assembly expression.
  std::string take(size_t more) {
    count += more;
    return format(".Lrettoken_edges%u+%zu", label, count - more);
  }
};

void add_comparison_feedback(function *fn, Counters *counters);

// Whether the allow and deny lists let the function have coverage.
bool lists_permit(function *fn);

} // namespace rettoken

#endif
