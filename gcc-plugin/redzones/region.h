// The part of a function that needs its fake frame. Many functions need it only on a rare path, so
// they ask for it there, and not on entry.
#ifndef RETTOKEN_PLUGIN_REDZONES_REGION_H
#define RETTOKEN_PLUGIN_REDZONES_REGION_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

class Region {
public:
  // The region's start lies before all `uses`, and outside any loop.
  Region(function *fn, const std::vector<basic_block> &uses);

  // Null if the region is the whole function.
  basic_block start() const { return start_; }
  // Whether every path to the block passes the start, and whether any does.
  bool holds(basic_block block) const;
  bool reaches(basic_block block) const;

private:
  void find_reachable();

  basic_block start_ = nullptr;
  std::set<basic_block> reachable_; // from the end of start_
  std::set<basic_block> inside_;
};

} // namespace rettoken

#endif
