// Gives a counted loop a second version, without the checks that can be made in front of it.
//
//     if (it has enough turns && its indices stay below their bounds && its ranges are clean)
//       the loop without those checks, and if possible with its edges counted all at once
//     else
//       the loop as it was
//
// The tests never report. A faulty loop runs with its checks, and so is reported at the very
// access, after all the turns before it.
#include "gcc-plugin/arch/x86_64/check_code.h"
#include "gcc-plugin/arch/x86_64/instructions.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/base/values.h"
#include "gcc-plugin/checks/checks.h"
#include "gcc-plugin/checks/sweeps.h"

namespace rettoken {
namespace {

// A loop is copied only if it has at most so many statements, in all and for each check that goes.
const unsigned most_statements = 150, most_statements_per_check = 20;
// Asking the runtime about a range takes about as long as this many probes.
const HOST_WIDE_INT probes_per_question = 32;
// A longer range would have left the cache by the time that the loop came to it. That costs more
// than the probes, unless a word has many.
const HOST_WIDE_INT longest_range = 1 << 20, narrow_step = 2;

// One of the tests in front of a loop: statements, and the truth value that they work out.
struct Test {
  std::vector<gimple *> steps;
  tree passes;
};

struct Plan {
  Sweeps sweeps;
  HOST_WIDE_INT fewest, most; // repeats for which the version without checks may run
  std::vector<Test> tests = {};
  tree repeats = NULL_TREE; // the value that the tests have worked out
};

tree holds(tree_code relation, tree left, tree right) {
  return fold_build2(relation, boolean_type_node, left, fold_convert(TREE_TYPE(left), right));
}

tree both(tree one, tree other) { return fold_build2(BIT_AND_EXPR, boolean_type_node, one, other); }

// The fewest repeats for which the questions pay.
HOST_WIDE_INT fewest_repeats(const Sweeps &sweeps) {
  // A counter after the exit is counted at least once.
  HOST_WIDE_INT fewest = !sweeps.late_counters.empty();
  for (const ProbeSweep &sweep : sweeps.probe_sweeps)
    fewest = std::max(fewest, CEIL(RETTOKEN_CLEAN_SHORTEST, abs_hwi(sweep.address.step)));
  if (sweeps.probes.empty()) return fewest;
  auto questions = static_cast<HOST_WIDE_INT>(sweeps.probe_sweeps.size());
  return std::max(fewest, probes_per_question * questions /
                              static_cast<HOST_WIDE_INT>(sweeps.probes.size()));
}

HOST_WIDE_INT most_repeats(const Sweeps &sweeps) {
  HOST_WIDE_INT most = bound_limit - 1;
  for (const ProbeSweep &sweep : sweeps.probe_sweeps)
    if (abs_hwi(sweep.address.step) > narrow_step)
      most = std::min(most, longest_range / abs_hwi(sweep.address.step));
  return most;
}

std::optional<Plan> plan_for(class loop *cycle) {
  if (!optimize_loop_for_speed_p(cycle) || !can_duplicate_loop_p(cycle)) return std::nullopt;
  std::optional<Sweeps> sweeps = sweeps_of(cycle);
  if (!sweeps || sweeps->statements > most_statements) return std::nullopt;
  Plan plan = {*sweeps, fewest_repeats(*sweeps), most_repeats(*sweeps)};
  bool is_short = upper_bound(sweeps->repeats) < static_cast<unsigned HOST_WIDE_INT>(plan.fewest);
  bool is_long = tree_fits_shwi_p(sweeps->repeats) && tree_to_shwi(sweeps->repeats) > plan.most;
  if (!sweeps->probes.empty() && (is_short || is_long || !can_ask_if_clean())) {
    sweeps->probes.clear();
    sweeps->probe_sweeps.clear();
    sweeps->early_counters.clear();
    sweeps->late_counters.clear();
    plan = {*sweeps, 0, most_repeats(*sweeps)};
  }
  size_t checks = plan.sweeps.probes.size() + plan.sweeps.comparisons.size();
  if (sweeps->statements > checks * most_statements_per_check) return std::nullopt;
  return plan;
}

// GCC's count assumes that the program is correct: that `p != end` is not stepped over, for one.
// So this makes sure that the loop does end there.
tree ends_after(const Sweeps &sweeps, tree repeats) {
  return both(sweeps.is_counted,
              holds(sweeps.relation, sweeps.left.after(repeats), sweeps.right.after(repeats)));
}

tree stays_inside(const BoundSweep &sweep, tree repeats) {
  return both(holds(LT_EXPR, sweep.index.first, sweep.limit),
              holds(LT_EXPR, sweep.index.after(repeats), sweep.limit));
}

tree is_clean(const ProbeSweep &sweep, tree repeats, location_t where, gimple_seq *steps) {
  tree lowest = sweep.address.step > 0 ? sweep.address.first : sweep.address.after(repeats);
  tree moved = size_binop(MULT_EXPR, repeats, size_int(abs_hwi(sweep.address.step)));
  tree more = value_of(size_binop(PLUS_EXPR, moved, size_int(sweep.high - sweep.low)), steps);
  tree first = byte_at(address_of_bytes(lowest, steps), sweep.low);
  return holds(NE_EXPR, ask_if_clean(first, more, where, steps), integer_zero_node);
}

// Puts the statements of all tests in front of the loop, as yet without their branches.
void add_tests(Plan *plan) {
  const Sweeps &sweeps = plan->sweeps;
  gimple_seq steps = nullptr;
  auto finish_test = [&](tree condition) {
    Test test = {{}, value_of(condition, &steps)};
    for (gimple_stmt_iterator at = gsi_start(steps); !gsi_end_p(at); gsi_next(&at))
      test.steps.push_back(gsi_stmt(at));
    if (steps) gsi_insert_seq_on_edge_immediate(loop_preheader_edge(sweeps.cycle), steps);
    steps = nullptr;
    plan->tests.push_back(test);
  };
  // GCC must not learn of the count from the tests. It would prove them by its assumptions, and
  // warn of loops that are too long for their arrays.
  tree repeats = value_of(sweeps.repeats, &steps);
  if (TREE_CODE(repeats) != INTEGER_CST) repeats = hidden_copy(repeats, &steps);
  plan->repeats = repeats;
  finish_test(holds(LE_EXPR, size_binop(MINUS_EXPR, repeats, size_int(plan->fewest)),
                    size_int(plan->most - plan->fewest)));
  finish_test(ends_after(sweeps, repeats));
  for (const BoundSweep &sweep : sweeps.bound_sweeps) finish_test(stays_inside(sweep, repeats));
  for (const ProbeSweep &sweep : sweeps.probe_sweeps)
    finish_test(is_clean(sweep, repeats, gimple_location(sweeps.probes[0]), &steps));
}

// Moves a test to a new block on the way into the loop. If it fails, it goes to `otherwise`.
void branch_on(const Test &test, class loop *cycle, basic_block otherwise) {
  basic_block block = split_edge(loop_preheader_edge(cycle));
  edge onward = single_pred_edge(split_edge(single_succ_edge(block)));
  for (gimple *step : test.steps) {
    gimple_stmt_iterator at = gsi_for_stmt(step);
    gsi_move_to_bb_end(&at, block);
  }
  gimple_stmt_iterator end = gsi_last_bb(block);
  gsi_insert_after(
      &end, gimple_build_cond(NE_EXPR, test.passes, boolean_false_node, NULL_TREE, NULL_TREE),
      GSI_NEW_STMT);
  onward->flags = (onward->flags & ~EDGE_FALLTHRU) | EDGE_TRUE_VALUE;
  onward->probability = profile_probability::very_likely();
  make_edge(block, otherwise, EDGE_FALSE_VALUE)->probability = onward->probability.invert();
}

// Other probes may start from the address that this one leaves.
void remove_check(gasm *check) {
  gimple_stmt_iterator at = gsi_for_stmt(check);
  tree mark = mark_of(check);
  gimple_seq steps = nullptr;
  if (mark) {
    tree byte = fold_convert(TREE_TYPE(mark), build_fold_addr_expr(probed_byte(check)));
    tree address = value_of(byte, &steps);
    gimple_seq_add_stmt(&steps, gimple_build_assign(mark, BIT_IOR_EXPR, address,
                                                    build_int_cst(TREE_TYPE(mark), 7)));
  }
  gsi_insert_seq_before(&at, steps, GSI_SAME_STMT);
  gsi_remove(&at, true);
}

void count_in_front(const Plan &plan, const std::vector<gasm *> &counters, int turns_less) {
  for (gasm *counter : counters) {
    gimple_seq steps = nullptr;
    tree more = value_of(size_binop(MINUS_EXPR, plan.repeats, size_int(turns_less)), &steps);
    gimple_seq_add_stmt(&steps, count_edge_often(counter, more));
    gsi_insert_seq_on_edge_immediate(loop_preheader_edge(plan.sweeps.cycle), steps);
    gimple_stmt_iterator at = gsi_for_stmt(counter);
    gsi_remove(&at, true);
  }
}

// The copy is the version that keeps its checks.
bool copy_loop(const Plan &plan) {
  class loop *cycle = plan.sweeps.cycle;
  profile_probability half = profile_probability::even();
  tree first_test = build2(NE_EXPR, boolean_type_node, plan.tests[0].passes, boolean_false_node);
  initialize_original_copy_tables();
  class loop *copy = loop_version(cycle, first_test, nullptr, half, half, half, half, true);
  free_original_copy_tables();
  if (!copy) return false;
  basic_block otherwise = loop_preheader_edge(copy)->src;
  for (size_t i = 1; i < plan.tests.size(); i++) branch_on(plan.tests[i], cycle, otherwise);
  return true;
}

} // namespace

void hoist_loop_checks(function *fn) {
  if (optimize < 2 || flag_trapv || fn->can_throw_non_call_exceptions || fn->calls_setjmp ||
      settings.mode->checks != CHECKS_TOKENS || settings.mode->probes || number_of_loops(fn) < 2)
    return;
  loop_optimizer_init(LOOPS_NORMAL | LOOPS_HAVE_RECORDED_EXITS);
  calculate_dominance_info(CDI_DOMINATORS);
  scev_initialize();
  std::vector<Plan> plans;
  for (class loop *cycle : loops_list(fn, LI_ONLY_INNERMOST))
    if (std::optional<Plan> plan = plan_for(cycle)) plans.push_back(*plan);
  scev_finalize();

  if (!plans.empty()) {
    // A test may use what an earlier loop leaves, so it must be in place when GCC finds such uses.
    for (Plan &plan : plans) add_tests(&plan);
    mark_virtual_operands_for_renaming(fn);
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
    std::vector<Plan> copied;
    for (const Plan &plan : plans)
      if (copy_loop(plan)) copied.push_back(plan);
    update_ssa(TODO_update_ssa);
    for (const Plan &plan : copied) {
      for (gasm *check : plan.sweeps.probes) remove_check(check);
      for (gasm *check : plan.sweeps.comparisons) remove_check(check);
      count_in_front(plan, plan.sweeps.early_counters, 0);
      count_in_front(plan, plan.sweeps.late_counters, 1);
    }
  }
  loop_optimizer_finalize();
}

} // namespace rettoken
