#include "gcc-plugin/checks/sweeps.h"

#include "gcc-plugin/arch/x86_64/check_code.h"
#include "gcc-plugin/arch/x86_64/instructions.h"
#include "gcc-plugin/base/values.h"
#include "gcc-plugin/checks/redundancy.h"

namespace rettoken {
namespace {

// With a wider step, looking at all the bytes in between takes longer than the probes.
const unsigned HOST_WIDE_INT widest_step = 16;
// Probes that are further apart than this are not taken for one sweep.
const HOST_WIDE_INT widest_sweep = 64;
const int deepest_limit = 4, longest_way_out = 3;

tree find_obstacle(tree *node, int *, void *) {
  switch (TREE_CODE(*node)) {
  case SSA_NAME: return SSA_NAME_OCCURS_IN_ABNORMAL_PHI(*node) ? *node : NULL_TREE;
  case TRUNC_DIV_EXPR:
  case FLOOR_DIV_EXPR:
  case EXACT_DIV_EXPR:
  case TRUNC_MOD_EXPR:
  case FLOOR_MOD_EXPR: return TREE_CODE(TREE_OPERAND(*node, 1)) == INTEGER_CST ? NULL_TREE : *node;
  case CALL_EXPR:
  case COND_EXPR:
  case TRUTH_ANDIF_EXPR:
  case TRUTH_ORIF_EXPR: return *node;
  default: return NULL_TREE;
  }
}

// Whether a few statements can work the expression out, with no branch, call or trap.
bool is_plain(tree expression) { return !walk_tree(&expression, find_obstacle, nullptr, nullptr); }

std::optional<Series> series_of(class loop *cycle, tree value) {
  affine_iv series;
  if (TYPE_PRECISION(TREE_TYPE(value)) > 64 || !simple_iv(cycle, cycle, value, &series, false) ||
      TREE_CODE(series.step) != INTEGER_CST || !is_plain(series.base) ||
      absu_hwi(int_cst_value(series.step)) >= bound_limit)
    return std::nullopt;
  return Series{fold_convert(TREE_TYPE(value), series.base), int_cst_value(series.step)};
}

// A bound's limit in terms of values from outside the loop, or null. Its check works it out anew.
tree limit_outside(class loop *cycle, tree limit, int depth = 0) {
  basic_block home = TREE_CODE(limit) == SSA_NAME ? gimple_bb(SSA_NAME_DEF_STMT(limit)) : nullptr;
  if (!home || !flow_bb_inside_loop_p(cycle, home)) return is_plain(limit) ? limit : NULL_TREE;
  gassign *definition = definition_of(limit);
  if (!definition || depth == deepest_limit) return NULL_TREE;
  tree_code code = gimple_assign_rhs_code(definition);
  bool converts = CONVERT_EXPR_CODE_P(code);
  if (!converts && code != PLUS_EXPR && code != MINUS_EXPR && code != MULT_EXPR && code != MAX_EXPR)
    return NULL_TREE;
  tree left = limit_outside(cycle, gimple_assign_rhs1(definition), depth + 1);
  if (!left || converts) return left ? fold_convert(TREE_TYPE(limit), left) : NULL_TREE;
  tree right = limit_outside(cycle, gimple_assign_rhs2(definition), depth + 1);
  return right ? fold_build2(code, TREE_TYPE(limit), left, right) : NULL_TREE;
}

// `to` less `from`, if that is a small constant.
std::optional<HOST_WIDE_INT> distance(tree from, tree to) {
  aff_tree difference, subtrahend;
  tree_to_aff_combination(fold_convert(sizetype, to), sizetype, &difference);
  tree_to_aff_combination(fold_convert(sizetype, from), sizetype, &subtrahend);
  aff_combination_scale(&subtrahend, -1);
  aff_combination_add(&difference, &subtrahend);
  if (difference.n) return std::nullopt;
  HOST_WIDE_INT bytes = difference.offset.force_shwi().to_constant();
  return absu_hwi(bytes) < bound_limit ? std::optional(bytes) : std::nullopt;
}

void add_probe(gasm *probe, Sweeps *sweeps) {
  tree byte = probed_byte(probe);
  auto address = series_of(sweeps->cycle, TREE_OPERAND(byte, 0));
  HOST_WIDE_INT offset = int_cst_value(TREE_OPERAND(byte, 1));
  if (!address || !address->step || absu_hwi(address->step) > widest_step ||
      absu_hwi(offset) >= bound_limit)
    return;
  sweeps->probes.push_back(probe);
  for (ProbeSweep &sweep : sweeps->probe_sweeps) {
    auto apart = distance(sweep.address.first, address->first);
    if (!apart || sweep.address.step != address->step) continue;
    HOST_WIDE_INT low = std::min(sweep.low, *apart + offset);
    HOST_WIDE_INT high = std::max(sweep.high, *apart + offset);
    if (high - low > widest_sweep) continue;
    sweep = {sweep.address, low, high};
    return;
  }
  sweeps->probe_sweeps.push_back({*address, offset, offset});
}

void add_comparison(gasm *check, const Comparison &comparison, Sweeps *sweeps) {
  auto index = series_of(sweeps->cycle, comparison.index);
  tree limit = limit_outside(sweeps->cycle, comparison.limit);
  if (!index || !limit) return;
  index->first = fold_convert(sizetype, index->first);
  sweeps->comparisons.push_back(check);
  sweeps->bound_sweeps.push_back({*index, fold_convert(sizetype, limit)});
}

bool ends_for_good(basic_block block) {
  gcall *call = safe_dyn_cast<gcall *>(gsi_stmt(gsi_last_nondebug_bb(block)));
  return call && gimple_call_noreturn_p(call);
}

// Whether the block leads straight to a call that does not return, as a failed assertion does.
bool gives_up(basic_block block) {
  for (int i = 0; i < longest_way_out && single_succ_p(block) && !ends_for_good(block); i++)
    block = single_succ(block);
  return ends_for_good(block);
}

// The one exit that an ordinary run takes, or null. A search may end long before its count does,
// and looking through its whole range could then take far longer than the loop.
edge usual_exit(class loop *cycle) {
  edge usual = nullptr;
  for (edge exit : get_loop_exit_edges(cycle)) {
    if (exit->flags & EDGE_COMPLEX) return nullptr;
    if (gives_up(exit->dest)) continue;
    if (usual) return nullptr;
    usual = exit;
  }
  return usual ? usual : single_exit(cycle);
}

std::optional<Sweeps> count_of(class loop *cycle, edge exit) {
  gcond *test = safe_dyn_cast<gcond *>(gsi_stmt(gsi_last_nondebug_bb(exit->src)));
  tree_niter_desc count;
  if (!test || !number_of_iterations_exit_assumptions(cycle, exit, &count, nullptr) ||
      !is_plain(count.niter) || !is_plain(count.may_be_zero) || !is_plain(count.assumptions))
    return std::nullopt;
  auto left = series_of(cycle, gimple_cond_lhs(test));
  auto right = series_of(cycle, gimple_cond_rhs(test));
  if (!left || !right) return std::nullopt;
  tree_code relation = gimple_cond_code(test);
  if (exit->flags & EDGE_FALSE_VALUE) relation = invert_tree_comparison(relation, false);
  tree repeats = fold_convert(sizetype, count.niter);
  tree is_counted = fold_build2(
      BIT_AND_EXPR, boolean_type_node, fold_convert(boolean_type_node, count.assumptions),
      invert_truthvalue(fold_convert(boolean_type_node, count.may_be_zero)));
  return Sweeps{cycle, repeats, is_counted, relation, *left, *right, {}, {}, {}, {}, 0, {}, {}};
}

// Whether a run could end at a statement other than a check, whose access is known to be good.
bool may_end_run(gimple *statement) {
  return is_gimple_call(statement) ||
         (gimple_code(statement) == GIMPLE_ASM && !counts_edge(statement)) ||
         (is_gimple_assign(statement) && !gimple_vuse(statement) &&
          INTEGRAL_TYPE_P(TREE_TYPE(gimple_assign_lhs(statement))) &&
          gimple_could_trap_p(statement));
}

// A run that ends in a loop must show the turns that it has made, so then the counters stay inside.
void add_counters(const std::vector<basic_block> &body, edge exit, Sweeps *sweeps) {
  std::set<gimple *> hoisted(sweeps->probes.begin(), sweeps->probes.end());
  hoisted.insert(sweeps->comparisons.begin(), sweeps->comparisons.end());
  std::vector<gasm *> early, late;
  for (basic_block block : body) {
    for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) {
      gimple *statement = gsi_stmt(at);
      if (may_end_run(statement) && !hoisted.count(statement)) return;
      if (counts_edge(statement) && dominated_by_p(CDI_DOMINATORS, sweeps->cycle->latch, block))
        (dominated_by_p(CDI_DOMINATORS, exit->src, block) ? early : late)
            .push_back(as_a<gasm *>(statement));
    }
  }
  sweeps->early_counters = early;
  sweeps->late_counters = late;
}

} // namespace

tree Series::after(tree turns) const {
  tree moved = size_binop(MULT_EXPR, turns, size_int(step));
  return fold_convert(TREE_TYPE(first),
                      size_binop(PLUS_EXPR, fold_convert(sizetype, first), moved));
}

std::optional<Sweeps> sweeps_of(class loop *cycle) {
  edge exit = usual_exit(cycle);
  std::vector<basic_block> body = body_of(cycle);
  if (!exit || prevents_hoisting(body)) return std::nullopt;
  std::optional<Sweeps> sweeps = count_of(cycle, exit);
  if (!sweeps) return std::nullopt;
  for (basic_block block : body) {
    bool in_every_turn = dominated_by_p(CDI_DOMINATORS, exit->src, block);
    for (gimple_stmt_iterator at = gsi_start_nondebug_bb(block); !gsi_end_p(at);
         gsi_next_nondebug(&at)) {
      gimple *statement = gsi_stmt(at);
      // Reading a device's memory ahead of the loop could change it.
      if (gimple_has_volatile_ops(statement)) return std::nullopt;
      sweeps->statements++;
      if (!in_every_turn) continue;
      if (probed_byte(statement)) add_probe(as_a<gasm *>(statement), &*sweeps);
      if (auto comparison = comparison_of(statement))
        add_comparison(as_a<gasm *>(statement), *comparison, &*sweeps);
    }
  }
  if (single_exit(cycle)) add_counters(body, exit, &*sweeps);
  return sweeps;
}

} // namespace rettoken
