// Gets a fuzzer past magic values, in two ways that need nothing of it but a map and a dictionary.
//
// Before a comparison with a constant of several bytes, one byte of the map is set for the number
// of leading bytes that agree, so each further right byte is new coverage. The byte is set, not
// counted, which keeps a loop from filling the queue. The constants also go into the section
// rettoken_words, each after its length, and the fork server offers them as a dictionary.
#include "coverage.h"
#include "plugin.h"
#include "uninit/probes.h"

namespace rettoken {
namespace {

const size_t longest_word = 32;
// A switch with more wide cases gets only words.
const size_t most_cases = 8;

std::set<std::string> words;

std::string byte_directive(const std::string &bytes) {
  std::string text;
  for (char byte : bytes) text += format("\t.byte %d\n", static_cast<unsigned char>(byte));
  return text;
}

// Mutation soon finds a constant of one byte, be it positive or negative.
unsigned telling_bytes(tree constant) {
  if (TREE_CODE(constant) != INTEGER_CST || !INTEGRAL_TYPE_P(TREE_TYPE(constant)) ||
      TYPE_PRECISION(TREE_TYPE(constant)) > 64)
    return 0;
  return (wi::min_precision(wi::abs(wi::to_wide(constant)), UNSIGNED) + 7) / 8;
}

unsigned width_of(tree value) { return (TYPE_PRECISION(TREE_TYPE(value)) + 7) / 8; }

void add_number_word(tree constant) {
  unsigned HOST_WIDE_INT value = wi::to_wide(constant).to_uhwi();
  std::string bytes;
  for (; value || (bytes.size() < width_of(constant) && !pow2p_hwi(bytes.size())); value >>= 8)
    bytes += static_cast<char>(value);
  words.insert(bytes);
  words.emplace(bytes.rbegin(), bytes.rend());
}

void follow_number(gimple *statement, tree value, tree constant, Counters *counters) {
  if (TREE_CODE(value) != SSA_NAME || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(value)) return;
  unsigned steps = std::min(telling_bytes(constant) + 1, width_of(value));
  tree wide = uint64_type_node;
  tree difference = fold_build2(BIT_XOR_EXPR, wide, fold_convert(wide, value),
                                fold_convert(wide, fold_convert(TREE_TYPE(value), constant)));
  tree stop = build_int_cstu(wide, HOST_WIDE_INT_1U << 8 * (steps - 1));
  gimple_seq code = nullptr;
  tree bits = value_of(fold_build2(BIT_IOR_EXPR, wide, difference, stop), &code);
  Asm mark;
  mark.scratch("=r", wide).scratch("=r", wide).input("r", bits);
  mark.line("rep bsf %2, %0").line("shr $3, %k0");
  // Memcheck would take the index for a use of the value.
  if (settings.uninit) mark.line("movzbl " + live_operand() + ", %k1").line("and %1, %0");
  mark.line("lea " + counters->take(steps) + "(%%rip), %1").line("movb $1, (%1,%0)");
  gimple_seq_add_stmt(&code, mark.build(gimple_location(statement)));
  insert_before(statement, code);
}

void visit_comparison(gimple *statement, tree_code code, tree left, tree right,
                      Counters *counters) {
  if ((code != EQ_EXPR && code != NE_EXPR) || telling_bytes(right) < 2) return;
  follow_number(statement, left, right, counters);
  if (telling_bytes(right) > 2) add_number_word(right);
}

void visit_switch(gswitch *choice, Counters *counters) {
  std::vector<tree> wide;
  for (unsigned i = 1; i < gimple_switch_num_labels(choice); i++) {
    tree value = CASE_LOW(gimple_switch_label(choice, i));
    if (telling_bytes(value) >= 2) wide.push_back(value);
  }
  for (tree value : wide) {
    if (wide.size() <= most_cases)
      follow_number(choice, gimple_switch_index(choice), value, counters);
    if (wide.size() > most_cases || telling_bytes(value) > 2) add_number_word(value);
  }
}

// It reads no byte that the function itself need not.
void follow_text(gcall *call, tree pointer, std::string text, bool any_case, Counters *counters) {
  static unsigned texts;
  std::string label = format(".Lrettoken_text%u", texts++);
  for (char &byte : text) byte = static_cast<char>(any_case ? byte | ' ' : byte);
  write_assembly("\t.pushsection .rodata\n" + label + ":\n" + byte_directive(text) +
                 "\t.popsection\n");
  tree bytes = build2(
      MEM_REF, build_array_type_nelts(char_type_node, text.size()), make_ssa_name(ptr_type_node),
      build_int_cst(build_pointer_type_for_mode(char_type_node, ptr_mode, true), 0));
  tree address = TREE_OPERAND(bytes, 0);
  insert_before(call, gimple_build_assign(address, unshare_expr(pointer)));
  suppress_warning(bytes);
  Asm code;
  code.scratch("=&r", uint64_type_node).scratch("=&r", uint64_type_node);
  code.scratch("=&r", uint64_type_node).input("r", address).input("m", bytes);
  code.line("xor %k0, %k0").line("lea " + label + "(%%rip), %1");
  if (settings.uninit) code.line("cmpb $0, " + live_operand()).line("je .Lrettoken_done%=");
  code.line(".Lrettoken_next%=:").line("movzbl (%3,%0), %k2");
  if (any_case) code.line("test %k2, %k2").line("je .Lrettoken_done%=").line("or $32, %k2");
  code.line("cmp %b2, (%1,%0)").line("jne .Lrettoken_done%=").line("inc %k0");
  code.line(format("cmp $%zu, %%k0", text.size() - 1)).line("jb .Lrettoken_next%=");
  code.line(".Lrettoken_done%=:").line("lea " + counters->take(text.size()) + "(%%rip), %1");
  insert_before(call, code.line("movb $1, (%1,%0)").build(gimple_location(call)));
}

// The constant bytes that an argument points to: `size` of them, or a string if that is 0.
std::string constant_at(tree pointer, size_t size) {
  unsigned HOST_WIDE_INT known = 0;
  const char *bytes = POINTER_TYPE_P(TREE_TYPE(pointer)) ? getbyterep(pointer, &known) : nullptr;
  if (!bytes) return "";
  return std::string(
      bytes, std::min(size ? std::min<size_t>(size, known) : strnlen(bytes, known), longest_word));
}

void visit_call(gcall *call, Counters *counters) {
  tree callee = gimple_call_fndecl(call);
  if (!callee || !DECL_NAME(callee) || (gimple_call_flags(call) & ECF_RETURNS_TWICE)) return;
  std::string name = IDENTIFIER_POINTER(DECL_NAME(callee));
  auto has = [&](const char *part) { return name.find(part) != std::string::npos; };
  if (!has("cmp") && !has("compare") && !has("equal") && !has("strstr") && !has("memmem")) return;
  bool of_libc = gimple_call_builtin_p(call, BUILT_IN_NORMAL) && has("cmp");
  tree limit = of_libc && gimple_call_num_args(call) == 3 ? gimple_call_arg(call, 2) : NULL_TREE;
  size_t size = limit && tree_fits_uhwi_p(limit) ? tree_to_uhwi(limit) : 0;
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    std::string text = constant_at(gimple_call_arg(call, i), has("str") ? 0 : size);
    if (size) text.resize(std::min(size, text.size()));
    if (text.size() < 2) continue;
    words.insert(text);
    if (of_libc && (size || !limit))
      follow_text(call, gimple_call_arg(call, 1 - i), text, has("case"), counters);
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

void write_words() {
  std::string text;
  for (const std::string &word : words)
    text += byte_directive(static_cast<char>(word.size()) + word);
  if (!text.empty())
    write_assembly("\t.pushsection rettoken_words,\"aR\",@progbits\n" + text + "\t.popsection\n");
}

} // namespace rettoken
