#include "gcc-plugin/checks/probes.h"

#include "gcc-plugin/arch/x86_64/check_code.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/base/values.h"

namespace rettoken {
namespace {

// The widest access that is checked in line. Wider ones call the runtime, as all do in mode tree.
const HOST_WIDE_INT widest_inline = 64;
// How many of the latest marks of one range are considered, which keeps compile time linear.
const size_t most_marks = 8;

// The ABI's `access`, for a probe of the byte at `place` from the pointer.
long describe(const Access &access, HOST_WIDE_INT place) {
  return (access.high - access.low) | (place - access.low) << RETTOKEN_ACCESS_OFFSET_SHIFT |
         (access.write ? RETTOKEN_ACCESS_WRITE : 0);
}

// The first byte whose word may be probed in place of the last byte's. If a byte at most 8 further
// on is good, the last byte lies in the probed word, or before a good byte of its own word.
HOST_WIDE_INT first_stand_in(const Needed &needed) {
  HOST_WIDE_INT last = needed.access.high - 1;
  return needed.next_good ? std::clamp(*needed.next_good - 8, needed.access.low, last) : last;
}

} // namespace

// A mark that is a whole number of words from that of a byte in [from, to]. Only a neighbour's will
// do: any other would have to keep its register across a call.
const Prober::Mark *Prober::mark_for(const Needed &needed, HOST_WIDE_INT from,
                                     HOST_WIDE_INT to) const {
  for (unsigned range : needed.neighbours) {
    auto found = marks_.find(range);
    if (found == marks_.end()) continue;
    calculate_dominance_info(CDI_DOMINATORS);
    for (const Mark &mark : found->second)
      if (absu_hwi(to - mark.place) < bound_limit / 2 && ((to - mark.place) & 7) <= to - from &&
          dominated_by_p(CDI_DOMINATORS, needed.access.block, mark.block))
        return &mark;
  }
  return nullptr;
}

// A probe of the byte at `place`. It may look at the word of any byte from `from` to there.
gasm *Prober::probe(const Needed &needed, tree address, HOST_WIDE_INT from, HOST_WIDE_INT place) {
  const Access &access = needed.access;
  tree byte = byte_at(address, place);
  if (const Mark *mark = mark_for(needed, from, place))
    return token_check_near(byte, mark->address, ROUND_DOWN(place - mark->place, 8),
                            describe(access, place), access.where);
  gasm *check = token_check(byte, describe(access, place), access.where);
  std::vector<Mark> &marks = marks_[needed.range];
  marks.insert(marks.begin(), {mark_of(check), place, access.block});
  if (marks.size() > most_marks) marks.pop_back();
  return check;
}

gimple_seq Prober::check(const Needed &needed) {
  const Access &access = needed.access;
  gimple_seq steps = nullptr;
  tree address = access.pointer;
  if (access.index) address = fold_build_pointer_plus(address, access.index);
  HOST_WIDE_INT size = access.high - access.low, last = access.high - 1;
  if (size > widest_inline || settings.mode->checks != CHECKS_TOKENS) {
    tree start = value_of(fold_build_pointer_plus_hwi(address, access.low), &steps);
    gimple_seq_add_stmt(&steps,
                        runtime_call(access.write ? "write" : "read",
                                     {start, build_int_cst(size_type_node, size)}, access.where));
    return steps;
  }
  address = address_of_bytes(address, &steps);
  if (access.should_be_aligned && TREE_CODE(address) == SSA_NAME) {
    gimple_seq_add_stmt(&steps, alignment_check(byte_at(address, access.low), address, size,
                                                describe(access, access.low), access.where));
  } else if (access.straddles) {
    for (HOST_WIDE_INT place = access.low; place < last; place += RETTOKEN_PROBE_STRIDE)
      gimple_seq_add_stmt(&steps, probe(needed, address, place, place));
  }
  gimple_seq_add_stmt(&steps, probe(needed, address, first_stand_in(needed), last));
  return steps;
}

gimple_seq check_of(const Access &access) { return Prober().check({access, 0, {}, std::nullopt}); }

} // namespace rettoken
