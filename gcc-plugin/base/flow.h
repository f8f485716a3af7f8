// A forward data-flow solver over sets of small numbers.
#ifndef RETTOKEN_PLUGIN_BASE_FLOW_H
#define RETTOKEN_PLUGIN_BASE_FLOW_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

class ForwardFlow {
public:
  // When a fact holds at the start of a block: if it holds on some path that leads there, or only
  // if it holds on all of them.
  enum Paths { some_path, all_paths };

  // transfer(block, facts) turns the facts at a block's start into those at its end.
  template <typename Transfer>
  ForwardFlow(function *fn, Paths paths, Transfer transfer)
      : paths_(paths), at_end_(last_basic_block_for_fn(fn)) {
    bitmap_obstack_initialize(&memory_);
    at_end_[ENTRY_BLOCK] = BITMAP_ALLOC(&memory_);
    std::vector<int> order(n_basic_blocks_for_fn(fn));
    order.resize(pre_and_rev_post_order_compute_fn(fn, nullptr, order.data(), false));
    for (int index : order) blocks_.push_back(BASIC_BLOCK_FOR_FN(fn, index));
    auto_bitmap facts;
    for (bool changed = true; changed;) {
      changed = false;
      for (basic_block block : blocks_) {
        at_start(block, facts);
        transfer(block, facts);
        bitmap &known = at_end_[block->index];
        if (known && bitmap_equal_p(known, facts)) continue;
        if (!known) known = BITMAP_ALLOC(&memory_);
        bitmap_copy(known, facts);
        changed = true;
      }
    }
  }
  ForwardFlow(const ForwardFlow &) = delete;
  ForwardFlow &operator=(const ForwardFlow &) = delete;
  ~ForwardFlow() { bitmap_obstack_release(&memory_); }

  // The blocks that can be reached, each after those that dominate it.
  const std::vector<basic_block> &blocks() const { return blocks_; }

  void at_start(basic_block block, bitmap facts) const {
    bitmap_clear(facts);
    bool first = true;
    for (edge link : block->preds) {
      bitmap arriving = at_end_[link->src->index];
      if (!arriving) continue;
      if (first || paths_ == some_path)
        bitmap_ior_into(facts, arriving);
      else
        bitmap_and_into(facts, arriving);
      first = false;
    }
  }

private:
  Paths paths_;
  std::vector<basic_block> blocks_;
  bitmap_obstack memory_;
  std::vector<bitmap> at_end_; // null until the block has been reached
};

} // namespace rettoken

#endif
