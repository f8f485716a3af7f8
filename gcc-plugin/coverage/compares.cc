// Gets a fuzzer past magic values, in two ways that need nothing of it but a map and a dictionary.
//
// Before a comparison with a constant of several bytes, one byte of the map is set for the number
// of leading bytes that agree, so each further right byte is new coverage. The byte is set, not
// counted, which keeps a loop from filling the queue. The constants also go into the section
// rettoken_words, each after its length, and the fork server offers them as a dictionary.
#include "gcc-plugin/coverage/compares.h"

#include "gcc-plugin/arch/x86_64/sections.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/coverage/coverage.h"

namespace rettoken {
namespace {

const size_t longest_entry = 32;
// A switch with more cases of several bytes than this only adds them to the dictionary.
const size_t most_cases = 8;

std::set<std::string> dictionary;

// How many bytes the magnitude of an integer constant takes, or 0 for any other operand. Constants
// of one byte get no help, since mutation soon finds them.
unsigned significant_bytes(tree constant) {
  if (TREE_CODE(constant) != INTEGER_CST || !INTEGRAL_TYPE_P(TREE_TYPE(constant)) ||
      TYPE_PRECISION(TREE_TYPE(constant)) > 64)
    return 0;
  return (wi::min_precision(wi::abs(wi::to_wide(constant)), UNSIGNED) + 7) / 8;
}

unsigned width_of(tree value) { return (TYPE_PRECISION(TREE_TYPE(value)) + 7) / 8; }

// Adds the number in both byte orders, since the input's is not known.
void add_to_dictionary(tree constant) {
  unsigned HOST_WIDE_INT value = wi::to_wide(constant).to_uhwi();
  std::string bytes;
  for (; value || (bytes.size() < width_of(constant) && !pow2p_hwi(bytes.size())); value >>= 8)
    bytes += static_cast<char>(value);
  dictionary.insert(bytes);
  dictionary.emplace(bytes.rbegin(), bytes.rend());
}

// Before `statement`, records how many low bytes of `value` agree with `constant`.
void add_number_feedback(gimple *statement, tree value, tree constant, Counters *counters) {
  if (TREE_CODE(value) != SSA_NAME || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value)) return;
  unsigned steps = std::min(significant_bytes(constant) + 1, width_of(value));
  tree wide = uint64_type_node;
  tree difference = fold_build2(BIT_XOR_EXPR, wide, fold_convert(wide, value),
                                fold_convert(wide, fold_convert(TREE_TYPE(value), constant)));
  // This bit keeps the count of agreeing bytes below `steps`.
  tree stop = build_int_cstu(wide, HOST_WIDE_INT_1U << 8 * (steps - 1));
  gimple_seq code = nullptr;
  tree bits = value_of(fold_build2(BIT_IOR_EXPR, wide, difference, stop), &code);
  gimple_seq_add_stmt(&code,
                      record_equal_bytes(bits, counters->take(steps), gimple_location(statement)));
  insert_before(statement, code);
}

void visit_comparison(gimple *statement, tree_code code, tree left, tree right,
                      Counters *counters) {
  if ((code != EQ_EXPR && code != NE_EXPR) || significant_bytes(right) < 2) return;
  add_number_feedback(statement, left, right, counters);
  if (significant_bytes(right) > 2) add_to_dictionary(right);
}

void visit_switch(gswitch *choice, Counters *counters) {
  std::vector<tree> wide;
  for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++) {
    tree value = CASE_LOW(gimple_switch_label(choice, i));
    if (significant_bytes(value) >= 2) wide.push_back(value);
  }
  for (tree value : wide) {
    if (wide.size() <= most_cases)
      add_number_feedback(choice, gimple_switch_index(choice), value, counters);
    if (wide.size() > most_cases || significant_bytes(value) > 2) add_to_dictionary(value);
  }
}

// Before a call such as strcmp, records how many bytes at `pointer` agree with `text`. It reads no
// byte that the call itself need not.
void add_text_feedback(gcall *call, tree pointer, const std::string &text, bool any_case,
                       Counters *counters) {
  tree address = make_ssa_name(ptr_type_node);
  insert_before(call, gimple_build_assign(address, unshare_expr(pointer)));
  insert_before(call, record_equal_text(address, text, any_case, counters->take(text.size()),
                                        gimple_location(call)));
}

// The two values of which `size` is the lesser, or nulls. Where one is a constant, GCC may have
// left a branch that chooses between them.
std::pair<tree, tree> operands_of_minimum(tree size) {
  gimple *choice = SSA_NAME_DEF_STMT(size);
  if (is_gimple_assign(choice) && gimple_assign_rhs_code(choice) == MIN_EXPR)
    return {gimple_assign_rhs1(choice), gimple_assign_rhs2(choice)};
  if (gimple_code(choice) != GIMPLE_PHI || gimple_phi_num_args(choice) != 2) return {};
  tree variable = gimple_phi_arg_def(choice, 0), constant = gimple_phi_arg_def(choice, 1);
  if (TREE_CODE(variable) == INTEGER_CST) std::swap(variable, constant);
  if (TREE_CODE(variable) != SSA_NAME || TREE_CODE(constant) != INTEGER_CST) return {};
  basic_block made = gimple_bb(SSA_NAME_DEF_STMT(variable)); // null for a parameter
  if (made &&
      (made == gimple_bb(choice) || !dominated_by_p(CDI_DOMINATORS, gimple_bb(choice), made)))
    return {};
  return {variable, constant};
}

// Strings with lengths are ordered by a memcmp of the shorter length, and then by their lengths. So
// a keyword's first letter takes the same path as all but its last, and a fuzzer would keep only
// the shortest such input. After that call, this records how long a proper prefix is, or else which
// string is longer. So an input is kept that has room for the keyword.
void add_prefix_feedback(gcall *call, Counters *counters) {
  tree order = gimple_call_lhs(call), size = gimple_call_arg(call, 2);
  if (!order || TREE_CODE(order) != SSA_NAME || TREE_CODE(size) != SSA_NAME || stmt_ends_bb_p(call))
    return;
  auto [first, second] = operands_of_minimum(size);
  if (!first) return;
  for (tree value : {order, first, second})
    if (TREE_CODE(value) == SSA_NAME && SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value)) return;
  unsigned most = longest_entry;
  if (tree_fits_uhwi_p(second)) most = std::min<uint64_t>(most, tree_to_uhwi(second));
  gimple_stmt_iterator at = gsi_for_stmt(call);
  gsi_insert_after(&at,
                   record_prefix(order, first, second, most, counters->take(size_orders + most + 1),
                                 gimple_location(call)),
                   GSI_SAME_STMT);
}

// The constant bytes that an argument points to: `size` of them, or a string if that is 0.
std::string constant_at(tree pointer, size_t size) {
  unsigned HOST_WIDE_INT known = 0;
  const char *bytes = POINTER_TYPE_P(TREE_TYPE(pointer)) ? getbyterep(pointer, &known) : nullptr;
  if (!bytes) return "";
  return std::string(
      bytes, std::min(size ? std::min<size_t>(size, known) : strnlen(bytes, known), longest_entry));
}

// Any function that is named like a comparison gives its constants to the dictionary. Only libc's
// get feedback too, since only their arguments are known.
void visit_call(gcall *call, Counters *counters) {
  tree callee = gimple_call_fndecl(call);
  if (!callee || !DECL_NAME(callee) || (gimple_call_flags(call) & ECF_RETURNS_TWICE)) return;
  std::string name = IDENTIFIER_POINTER(DECL_NAME(callee));
  auto has = [&](const char *part) { return name.find(part) != std::string::npos; };
  if (!has("cmp") && !has("compare") && !has("equal") && !has("strstr") && !has("memmem")) return;
  if (gimple_call_builtin_p(call, BUILT_IN_MEMCMP)) add_prefix_feedback(call, counters);
  bool of_libc = gimple_call_builtin_p(call, BUILT_IN_NORMAL) && has("cmp");
  tree limit = of_libc && gimple_call_num_args(call) == 3 ? gimple_call_arg(call, 2) : NULL_TREE;
  size_t size = limit && tree_fits_uhwi_p(limit) ? tree_to_uhwi(limit) : 0;
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    std::string text = constant_at(gimple_call_arg(call, i), has("str") ? 0 : size);
    if (size) text.resize(std::min(size, text.size()));
    if (text.size() < 2) continue;
    dictionary.insert(text);
    if (of_libc && (size || !limit))
      add_text_feedback(call, gimple_call_arg(call, 1 - i), text, has("case"), counters);
  }
}

} // namespace

void add_comparison_feedback(function *fn, Counters *counters) {
  for_each_statement(fn, [&](gimple *statement) {
    if (gcond *branch = dyn_cast<gcond *>(statement))
      visit_comparison(branch, gimple_cond_code(branch), gimple_cond_lhs(branch),
                       gimple_cond_rhs(branch), counters);
    else if (is_gimple_assign(statement) && gimple_num_ops(statement) == 3)
      visit_comparison(statement, gimple_assign_rhs_code(statement), gimple_assign_rhs1(statement),
                       gimple_assign_rhs2(statement), counters);
    else if (gswitch *choice = dyn_cast<gswitch *>(statement))
      visit_switch(choice, counters);
    else if (gcall *call = dyn_cast<gcall *>(statement))
      visit_call(call, counters);
  });
}

void finish_dictionary() { write_dictionary(dictionary); }

} // namespace rettoken
