#include "gcc-plugin/redzones/region.h"

namespace rettoken {

Region::Region(function *fn, const std::vector<basic_block> &uses) {
  if (!optimize || fn->calls_setjmp || fn->has_nonlocal_label || uses.empty()) return;
  free_dominance_info(CDI_DOMINATORS);
  calculate_dominance_info(CDI_DOMINATORS);
  for (basic_block use : uses) start_ = nearest_common_dominator(CDI_DOMINATORS, start_, use);
  for (basic_block before = nullptr; before != start_;) {
    before = start_;
    find_reachable();
    while (reachable_.count(start_)) start_ = get_immediate_dominator(CDI_DOMINATORS, start_);
  }
  for (basic_block block : reachable_)
    if (block != EXIT_BLOCK_PTR_FOR_FN(fn) && dominated_by_p(CDI_DOMINATORS, block, start_))
      inside_.insert(block);
  inside_.insert(start_);
  free_dominance_info(CDI_DOMINATORS);
  basic_block entry = ENTRY_BLOCK_PTR_FOR_FN(fn);
  if (start_ == entry || start_ == single_succ(entry)) start_ = nullptr;
}

bool Region::holds(basic_block block) const { return !start_ || inside_.count(block); }

bool Region::reaches(basic_block block) const { return holds(block) || reachable_.count(block); }

void Region::find_reachable() {
  reachable_.clear();
  for (std::vector<basic_block> pending = {start_}; !pending.empty();) {
    basic_block block = pending.back();
    pending.pop_back();
    for (edge link : block->succs)
      if (reachable_.insert(link->dest).second) pending.push_back(link->dest);
  }
}

} // namespace rettoken
