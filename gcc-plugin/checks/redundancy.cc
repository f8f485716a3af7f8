// A check is dropped where, on every path to it, the same bytes were checked and nothing since
// could have poisoned them. A check that a loop repeats in every iteration moves in front of
// the loop.
#include "gcc-plugin/checks/redundancy.h"

#include "gcc-plugin/bounds/bounds.h"

namespace rettoken {
namespace {

// What happens in a block, in order: an access, or a statement that may poison any memory.
struct Event {
  bool poisons;
  Access access;
  unsigned fact; // the number of the access's range: see Facts
};
using Events = std::vector<std::vector<Event>>; // by block index

bool may_poison(gimple *statement) {
  if (gasm *assembly = dyn_cast<gasm *>(statement)) return gimple_asm_clobbers_memory_p(assembly);
  if (!is_gimple_call(statement)) return false;
  if (gimple_call_internal_p(statement)) return ends_scope(statement);
  // After an atomic operation, another thread's free may have become visible.
  return !nonfreeing_call_p(statement) || is_atomic(statement);
}

Events find_events(function *fn) {
  Events events(last_basic_block_for_fn(fn));
  EndedScopes ended(fn);
  std::vector<Access> accesses;
  basic_block block;
  FOR_EACH_BB_FN(block, fn) {
    ended.enter(block);
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      accesses.clear();
      collect_accesses(gsi_stmt(at), ended, &accesses);
      for (Access &access : accesses) {
        tree variable = variable_behind(access.pointer);
        access.may_follow_scope = !variable || ended.may_include(variable);
        events[block->index].push_back({false, access, 0});
      }
      if (may_poison(gsi_stmt(at))) events[block->index].push_back({true, {}, 0});
      ended.pass(gsi_stmt(at));
    }
  }
  return events;
}

tree find_varying(tree *node, int *, void *data) {
  if (TREE_CODE(*node) != SSA_NAME) return NULL_TREE;
  basic_block block = gimple_bb(SSA_NAME_DEF_STMT(*node));
  return block && flow_bb_inside_loop_p(static_cast<class loop *>(data), block) ? *node : NULL_TREE;
}

bool invariant_in(class loop *cycle, Access access) {
  return !walk_tree(&access.pointer, find_varying, cycle, nullptr) &&
         !walk_tree(&access.index, find_varying, cycle, nullptr);
}

// Copies to the preheader each loop-invariant access that the first iteration is sure to make.
void hoist_from(class loop *cycle, Events *events) {
  std::vector<basic_block> body = body_of(cycle);
  basic_block preheader = loop_preheader_edge(cycle)->src;
  gimple *last = gsi_stmt(gsi_last_nondebug_bb(preheader));
  if (prevents_hoisting(body) || !single_succ_p(preheader) || (last && stmt_ends_bb_p(last)))
    return;
  auto_vec<edge> exits = get_loop_exit_edges(cycle);
  for (basic_block block : body) {
    bool sure = dominated_by_p(CDI_DOMINATORS, cycle->latch, block);
    for (edge exit : exits) sure = sure && dominated_by_p(CDI_DOMINATORS, exit->src, block);
    if (!sure) continue;
    for (Event event : (*events)[block->index]) {
      if (!invariant_in(cycle, event.access)) continue;
      event.access.statement = nullptr;
      event.access.block = preheader;
      (*events)[preheader->index].push_back(event);
    }
  }
}

// Numbers the distinct ranges. A fact says that its range has been checked.
class Facts {
public:
  unsigned number(const Access &access) {
    std::vector<unsigned> &similar = by_address_[hash_of(access)];
    for (unsigned fact : similar) {
      const Access &known = ranges_[fact];
      if (same_address(known, access) && known.low == access.low && known.high == access.high &&
          known.straddles == access.straddles)
        return fact;
    }
    similar.push_back(ranges_.size());
    ranges_.push_back(access);
    return similar.back();
  }

  // Whether the facts in `checked` make a check of `access` needless: its bytes were checked, or
  // lie between checked bytes with no room for a redzone.
  bool imply(bitmap checked, const Access &access) const {
    HOST_WIDE_INT good_below = HOST_WIDE_INT_MIN / 2, good_above = HOST_WIDE_INT_MAX / 2;
    for (unsigned fact : by_address_.at(hash_of(access))) {
      const Access &known = ranges_[fact];
      if (!bitmap_bit_p(checked, static_cast<int>(fact)) || !same_address(known, access)) continue;
      if (known.low <= access.low && access.high <= known.high &&
          (known.straddles || !access.straddles || known.high - known.low == 1))
        return true;
      if (known.high <= access.low) good_below = std::max(good_below, known.high);
      if (known.low >= access.high) good_above = std::min(good_above, known.low);
    }
    return good_above - good_below < RETTOKEN_PROBE_STRIDE;
  }

  Needed describe(bitmap checked, const Event &event) const {
    Needed needed = {event.access, event.fact, {}, std::nullopt};
    for (unsigned fact : by_address_.at(hash_of(event.access))) {
      const Access &known = ranges_[fact];
      if (!bitmap_bit_p(checked, static_cast<int>(fact)) || !same_address(known, event.access))
        continue;
      needed.neighbours.push_back(fact);
      HOST_WIDE_INT probed = known.straddles ? known.low : known.high - 1;
      if (probed >= event.access.high)
        needed.next_good = std::min(probed, needed.next_good.value_or(probed));
    }
    return needed;
  }

private:
  static hashval_t hash_of(const Access &access) {
    return iterative_hash_expr(access.pointer,
                               access.index ? iterative_hash_expr(access.index, 0) : 0);
  }
  static bool same_address(const Access &a, const Access &b) {
    if (!operand_equal_p(a.pointer, b.pointer, 0)) return false;
    return a.index && b.index ? operand_equal_p(a.index, b.index, 0) : a.index == b.index;
  }

  std::vector<Access> ranges_;
  std::map<hashval_t, std::vector<unsigned>> by_address_;
};

void apply(const Event &event, bitmap checked) {
  if (event.poisons)
    bitmap_clear(checked);
  else
    bitmap_set_bit(checked, static_cast<int>(event.fact));
}

} // namespace

bool prevents_hoisting(const std::vector<basic_block> &body) {
  for (basic_block block : body) {
    if (block->flags & BB_IRREDUCIBLE_LOOP) return true;
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      gimple *statement = gsi_stmt(at);
      if (may_poison(statement) || marked_variable(statement) ||
          (is_gimple_call(statement) && gimple_has_side_effects(statement)))
        return true;
    }
  }
  return false;
}

std::vector<basic_block> body_of(class loop *cycle) {
  basic_block *blocks = get_loop_body_in_dom_order(cycle);
  std::vector<basic_block> body(blocks, blocks + cycle->num_nodes);
  free(blocks);
  return body;
}

std::vector<Needed> accesses_to_check(function *fn) {
  bool hoisting = optimize && !optimize_debug && !fn->can_throw_non_call_exceptions;
  if (hoisting) {
    loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
    calculate_dominance_info(CDI_DOMINATORS);
  }
  Events events = find_events(fn);
  if (hoisting) {
    for (class loop *cycle : loops_list(fn, LI_ONLY_INNERMOST)) hoist_from(cycle, &events);
    loop_optimizer_finalize();
  }

  Facts facts;
  for (std::vector<Event> &in_block : events)
    for (Event &event : in_block)
      if (!event.poisons) event.fact = facts.number(event.access);
  ForwardFlow flow(fn, ForwardFlow::all_paths, [&](basic_block block, bitmap checked) {
    for (const Event &event : events[block->index]) apply(event, checked);
  });

  std::vector<Needed> needed;
  auto_bitmap checked;
  for (basic_block block : flow.blocks()) {
    flow.at_start(block, checked);
    for (const Event &event : events[block->index]) {
      if (!event.poisons && !facts.imply(checked, event.access))
        needed.push_back(facts.describe(checked, event));
      apply(event, checked);
    }
  }
  return needed;
}

} // namespace rettoken
