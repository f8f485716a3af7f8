// Edge coverage: a saturating counter for each edge that the others do not imply.
//
// Every counter is a byte of its own in the section rettoken_edges, so no two collide and the link
// order fixes their places. Under a fuzzer the runtime maps the fuzzer's map over that section.
#include "gcc-plugin/arch/x86_64/sections.h"
#include "gcc-plugin/base/lists.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/coverage/compares.h"
#include "gcc-plugin/coverage/coverage.h"
#include "gcc-plugin/lines/lines.h"

namespace rettoken {
namespace {

// Whether the block starts with a call that no counter may precede, such as setjmp, or is never
// run.
bool starts_abnormally(basic_block block) {
  gimple *first = gsi_stmt(gsi_start_nondebug_after_labels_bb(block));
  if (!first || !is_gimple_call(first)) return false;
  return (gimple_call_flags(first) & ECF_RETURNS_TWICE) ||
         gimple_call_internal_p(first, IFN_ABNORMAL_DISPATCHER) ||
         gimple_call_builtin_p(first, BUILT_IN_SETJMP_RECEIVER) ||
         gimple_call_builtin_p(first, BUILT_IN_UNREACHABLE);
}

bool dominates_all(cdi_direction direction, basic_block block, vec<edge, va_gc> *edges) {
  for (edge link : edges) {
    basic_block other = direction == CDI_DOMINATORS ? link->dest : link->src;
    if (other->index < NUM_FIXED_BLOCKS || other == block ||
        !dominated_by_p(direction, other, block))
      return false;
  }
  return EDGE_COUNT(edges) != 0;
}

// A block's count follows from its successors' if only it leads to them, and from its
// predecessors' if they lead only to it.
bool needs_counter(function *fn, basic_block block) {
  if (starts_abnormally(block)) return false;
  if (block == single_succ(ENTRY_BLOCK_PTR_FOR_FN(fn))) return true;
  if (dominates_all(CDI_DOMINATORS, block, block->succs)) return false;
  return single_pred_p(block) || !dominates_all(CDI_POST_DOMINATORS, block, block->preds);
}

// A counter on the way from a mandatory tail call to the return would make it an ordinary call.
void find_blocks_after_tail_calls(function *fn, bitmap found) {
  std::vector<basic_block> pending;
  for_each_statement(fn, [&](gimple *statement) {
    gcall *call = dyn_cast<gcall *>(statement);
    if (call && gimple_call_must_tail_p(call)) pending.push_back(gimple_bb(call));
  });
  while (!pending.empty()) {
    basic_block block = pending.back();
    pending.pop_back();
    for (edge link : block->succs)
      if (!(link->flags & EDGE_ABNORMAL) && bitmap_set_bit(found, link->dest->index))
        pending.push_back(link->dest);
  }
}

// The innermost loops that are short and call nothing.
std::set<loop_p> find_tight_loops(function *fn) {
  const unsigned most_statements = 40;
  std::map<loop_p, unsigned> statements;
  for_each_statement(fn, [&](gimple *statement) {
    bool calls = is_gimple_call(statement) && !gimple_call_internal_p(statement) &&
                 !gimple_inexpensive_call_p(as_a<gcall *>(statement));
    if (!is_gimple_debug(statement))
      statements[gimple_bb(statement)->loop_father] += calls ? most_statements : 1;
  });
  std::set<loop_p> tight;
  for (auto [loop, count] : statements)
    if (loop && loop_outer(loop) && !loop->inner && count < most_statements) tight.insert(loop);
  return tight;
}

location_t first_location(function *fn, basic_block block) {
  gimple *first = gsi_stmt(gsi_start_nondebug_after_labels_bb(block));
  return first && gimple_has_location(first) ? gimple_location(first) : fn->function_start_locus;
}

} // namespace

void add_coverage(function *fn) {
  if (lookup_attribute("no_sanitize_coverage", DECL_ATTRIBUTES(fn->decl)) || !lists_permit(fn))
    return;
  split_critical_edges();
  calculate_dominance_info(CDI_DOMINATORS);
  calculate_dominance_info(CDI_POST_DOMINATORS);
  auto_bitmap after_tail_calls;
  find_blocks_after_tail_calls(fn, after_tail_calls);
  std::vector<basic_block> counted;
  basic_block block;
  FOR_EACH_BB_FN(block, fn) {
    if (!bitmap_bit_p(after_tail_calls, block->index) && needs_counter(fn, block))
      counted.push_back(block);
  }
  free_dominance_info(CDI_POST_DOMINATORS);
  if (counted.empty()) return;

  LineTable lines = make_line_table(fn, counted);
  std::set<loop_p> tight_loops = find_tight_loops(fn);
  static unsigned functions;
  Counters counters = {functions++};
  for (basic_block place : counted) {
    gimple_stmt_iterator at = gsi_after_labels(place);
    gasm *count = count_edge(counters.take(1), tight_loops.count(place->loop_father),
                             first_location(fn, place));
    gsi_insert_before(&at, count, GSI_SAME_STMT);
  }
  if (settings.compares) add_comparison_feedback(fn, &counters);
  write_counters(fn, counters.function_number, counters.count);
  write_line_table(fn, lines, counters.function_number, counters.count);
}

} // namespace rettoken
