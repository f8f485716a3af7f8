#include "gcc-plugin/arch/x86_64/comparison_sites.h"

#include "gcc-plugin/arch/x86_64/asm.h"
#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

// How wide the vector registers are that may hold values at a site. That depends on the whole unit,
// since GCC lets a function keep values in registers that it knows a callee not to use.
unsigned find_vector_flags() {
  HOST_WIDE_INT isa = TREE_TARGET_OPTION(target_option_default_node)->x_ix86_isa_flags;
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION(node) {
    if (tree target = DECL_FUNCTION_SPECIFIC_TARGET(node->decl))
      isa |= TREE_TARGET_OPTION(target)->x_ix86_isa_flags;
  }
  if (isa & OPTION_MASK_ISA_AVX512F) return RETTOKEN_SITE_AVX512;
  return isa & OPTION_MASK_ISA_AVX ? RETTOKEN_SITE_AVX : 0;
}

// The site, and its thunk up to the first operand. Each function's thunks have a section of their
// own, so that a linker drops them with the function. Its name keeps them away from code that runs.
Asm begin_site() {
  Asm code;
  // Not as bytes, or the assembler would give the statement's line number to the thunk.
  code.line(".Lrettoken_site%=: test $.Lrettoken_thunk%= - .Lrettoken_site%= - 5, %%eax");
  code.line(format(".pushsection .text.unlikely..rettoken%d,\"ax?\",@progbits", cfun->funcdef_no));
  code.line(".byte 0xa9; .long .Lrettoken_site%= - . - 4");
  return code.portable_line(".Lrettoken_thunk%=: push %q0");
}

gasm *end_site(Asm &code, unsigned kind, unsigned size, location_t where) {
  static const unsigned vector_flags = find_vector_flags();
  need_stub("__rettoken_compared");
  code.line(format("push $%u", kind | size << RETTOKEN_SITE_SIZE_SHIFT | vector_flags));
  gasm *site = code.line("jmp __rettoken_compared").line(".popsection").build(where);
  gimple_asm_set_inline(site, true); // the optimisers take it for one instruction
  return site;
}

std::string write_cases(const std::set<uint64_t> &cases) {
  static unsigned switches;
  std::string label = format(".Lrettoken_cases%u", switches++);
  std::string text = format("%s:\t.quad %zu\n", label.c_str(), cases.size());
  for (uint64_t value : cases) text += format("\t.quad %#lx\n", value);
  write_assembly("\t.pushsection .rodata\n\t.balign 8\n" + text + "\t.popsection\n");
  return label;
}

} // namespace

gasm *integers_site(tree first, tree second, unsigned size, unsigned relation, location_t where) {
  Asm code = begin_site();
  code.input("re", first);
  if (TREE_CODE(second) == INTEGER_CST) {
    // As an operand, a wide constant would take a register in the function itself.
    int64_t value = TREE_INT_CST_LOW(second);
    code.line(format("push $%d", static_cast<int32_t>(value)));
    if (size == 8 && value != static_cast<int32_t>(value))
      code.line(format("movl $%d, 4(%%%%rsp)", static_cast<int32_t>(value >> 32)));
  } else {
    code.input("re", second).portable_line("push %q1");
  }
  return end_site(code, relation, size, where);
}

gasm *switch_site(tree index, const std::set<uint64_t> &cases, unsigned size, location_t where) {
  Asm code = begin_site();
  code.input("re", index).line("push %%rax; push %%rax");
  code.line("lea " + write_cases(cases) + "(%%rip), %%rax").line("mov %%rax, 8(%%rsp); pop %%rax");
  return end_site(code, RETTOKEN_SITE_SWITCH, size, where);
}

// GCC may give the stack pointer itself for the address of a variable, and the thunk moves that. So
// the pointers must be in other registers. The statement reads the bytes, and GCC has to know.
gasm *bytes_site(tree first, tree second, unsigned size, location_t where) {
  Asm code = begin_site();
  code.input("D", unshare_expr(first)).input("S", unshare_expr(second)).portable_line("push %q1");
  return end_site(code.clobber("memory"), RETTOKEN_SITE_BYTES, size, where);
}

} // namespace rettoken
