// Chooses the comparisons whose operands a fuzzer may ask for, and puts a comparison site before
// each: see rettoken-abi.h. A fuzzer looks for one operand in its input and puts the other there,
// so comparisons of values that an input hardly holds are left out.
#include "gcc-plugin/coverage/operands.h"

#include "gcc-plugin/arch/x86_64/comparison_sites.h"
#include "gcc-plugin/base/lists.h"
#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

// GCC calls libc for a memcmp of more bytes than this.
const unsigned HOST_WIDE_INT longest_expanded = 128;

bool wants_sites(function *fn) {
  return !lookup_attribute("no_sanitize_coverage", DECL_ATTRIBUTES(fn->decl)) && lists_permit(fn);
}

bool is_variable(tree value) {
  return TREE_CODE(value) == SSA_NAME && !SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value);
}

gassign *assignment_of(tree value) {
  return TREE_CODE(value) == SSA_NAME ? dyn_cast<gassign *>(SSA_NAME_DEF_STMT(value)) : nullptr;
}

// The value before any conversion, and any arithmetic with a constant.
tree origin_of(tree value) {
  while (gassign *step = assignment_of(value)) {
    tree_code code = gimple_assign_rhs_code(step);
    bool is_shifted = (code == PLUS_EXPR || code == MINUS_EXPR || code == EXACT_DIV_EXPR) &&
                      TREE_CODE(gimple_assign_rhs2(step)) == INTEGER_CST;
    if (!is_shifted && !CONVERT_EXPR_CODE_P(code) && code != SSA_NAME) break;
    value = gimple_assign_rhs1(step);
  }
  return value;
}

// Whether it is a loop's counter, a pointer, or the distance between two pointers.
bool is_position(tree value) {
  tree origin = origin_of(value);
  if (POINTER_TYPE_P(TREE_TYPE(origin))) return true;
  if (gassign *step = assignment_of(origin))
    return gimple_assign_rhs_code(step) == POINTER_DIFF_EXPR;
  gphi *merge =
      TREE_CODE(origin) == SSA_NAME ? dyn_cast<gphi *>(SSA_NAME_DEF_STMT(origin)) : nullptr;
  for (unsigned i = 0; merge && i < gimple_phi_num_args(merge); i++) {
    tree next = gimple_phi_arg_def(merge, i);
    if (next != origin && origin_of(next) == origin) return true;
  }
  return false;
}

// Whether the statement decides if a loop goes round again.
bool closes_loop(gimple *statement) {
  basic_block block = gimple_bb(statement);
  if (gimple_code(statement) != GIMPLE_COND || !block->loop_father) return false;
  for (edge link : block->succs)
    if (link->dest == block->loop_father->header ||
        (link->dest == block->loop_father->latch && single_pred_p(link->dest)))
      return true;
  return false;
}

// How many bits of an integer may differ between runs, as far as its making shows.
unsigned bits_of(tree value) {
  if (TREE_CODE(value) == INTEGER_CST)
    return wi::min_precision(wi::to_wide(value), tree_int_cst_sgn(value) < 0 ? SIGNED : UNSIGNED);
  unsigned bits = TYPE_PRECISION(TREE_TYPE(value));
  gassign *step = assignment_of(value);
  if (!step) return bits;
  tree_code code = gimple_assign_rhs_code(step);
  if (CONVERT_EXPR_CODE_P(code) && INTEGRAL_TYPE_P(TREE_TYPE(gimple_assign_rhs1(step))))
    return std::min(bits, bits_of(gimple_assign_rhs1(step)));
  if (code == BIT_AND_EXPR && tree_fits_uhwi_p(gimple_assign_rhs2(step)))
    return std::min(bits, bits_of(gimple_assign_rhs2(step)));
  return bits;
}

unsigned bytes_for(unsigned bits) { return bits <= 8 ? 1 : bits <= 16 ? 2 : bits <= 32 ? 4 : 8; }

bool may_be_input(tree value) {
  return is_variable(value) && INTEGRAL_TYPE_P(TREE_TYPE(value)) &&
         TYPE_PRECISION(TREE_TYPE(value)) <= 64 && bits_of(value) > 1 && !is_position(value);
}

unsigned relation_of(tree_code code) {
  unsigned relation = code == EQ_EXPR || code == GE_EXPR || code == LE_EXPR ? RETTOKEN_EQUAL : 0;
  if (code == GT_EXPR || code == GE_EXPR) relation |= RETTOKEN_GREATER;
  if (code == LT_EXPR || code == LE_EXPR) relation |= RETTOKEN_LESS;
  return relation;
}

// Mutation soon finds the right value for one byte, and tries 0, 1 and -1 everywhere. Two bytes
// that have to be equal may be a step in comparing two strings.
void visit_comparison(gimple *statement, tree_code code, tree first, tree second) {
  if (TREE_CODE_CLASS(code) != tcc_comparison || !may_be_input(first)) return;
  bool is_constant = TREE_CODE(second) == INTEGER_CST;
  bool is_order = code != EQ_EXPR && code != NE_EXPR;
  if (is_constant ? bits_of(second) <= 1 || integer_all_onesp(second) : !may_be_input(second))
    return;
  unsigned size = bytes_for(std::max(bits_of(first), bits_of(second)));
  if ((size == 1 && (is_constant || is_order)) || (is_order && closes_loop(statement))) return;
  insert_before(statement,
                integers_site(first, second, size, relation_of(code), gimple_location(statement)));
}

void visit_switch(gswitch *choice) {
  tree index = gimple_switch_index(choice);
  if (!may_be_input(index) || bits_of(index) <= 8) return;
  unsigned size = bytes_for(bits_of(index));
  std::set<uint64_t> cases;
  for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++)
    cases.insert(zext_hwi(TREE_INT_CST_LOW(CASE_LOW(gimple_switch_label(choice, i))), 8 * size));
  if (!cases.empty())
    insert_before(choice, switch_site(index, cases, size, gimple_location(choice)));
}

} // namespace

void add_integer_sites(function *fn) {
  if (!wants_sites(fn)) return;
  for_each_statement(fn, [](gimple *statement) {
    if (gcond *branch = dyn_cast<gcond *>(statement))
      visit_comparison(branch, gimple_cond_code(branch), gimple_cond_lhs(branch),
                       gimple_cond_rhs(branch));
    else if (is_gimple_assign(statement) && gimple_num_ops(statement) == 3)
      visit_comparison(statement, gimple_assign_rhs_code(statement), gimple_assign_rhs1(statement),
                       gimple_assign_rhs2(statement));
    else if (gswitch *choice = dyn_cast<gswitch *>(statement))
      visit_switch(choice);
  });
}

void add_memcmp_sites(function *fn) {
  if (!optimize || !wants_sites(fn)) return;
  for_each_statement(fn, [](gimple *call) {
    if (!gimple_call_builtin_p(call, BUILT_IN_MEMCMP)) return;
    tree first = gimple_call_arg(call, 0), second = gimple_call_arg(call, 1);
    tree size = gimple_call_arg(call, 2);
    auto is_usable = [](tree pointer) {
      return TREE_CODE(pointer) != SSA_NAME || is_variable(pointer);
    };
    if (tree_fits_uhwi_p(size) && IN_RANGE(tree_to_uhwi(size), 2, longest_expanded) &&
        is_usable(first) && is_usable(second))
      insert_before(call, bytes_site(first, second, tree_to_uhwi(size), gimple_location(call)));
  });
}

} // namespace rettoken
