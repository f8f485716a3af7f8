#include "gcc-plugin/arch/x86_64/check_code.h"

#include "gcc-plugin/arch/x86_64/asm.h"
#include "gcc-plugin/arch/x86_64/sections.h"
#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

const char probe_stub[] = "__rettoken_slow", bound_stub[] = "__rettoken_outside",
           clean_stub[] = "__rettoken_clean";
const int vector_registers = 16;

// The statement, if it is an asm statement that calls `stub`.
gasm *caller_of(const char *stub, gimple *statement) {
  gasm *assembly = dyn_cast<gasm *>(statement);
  return assembly && strstr(gimple_asm_string(assembly), stub) ? assembly : nullptr;
}

tree input_of(gasm *statement, unsigned number) {
  return TREE_VALUE(gimple_asm_input_op(statement, number));
}

tree result_of(gasm *statement) { return TREE_VALUE(gimple_asm_output_op(statement, 0)); }

} // namespace

// The address is worked out inside the statement. Left to GCC, such sums are moved across calls and
// into other paths, where they take the program's registers. And a compare without a displacement
// fuses with its branch on AMD's processors.
gasm *token_check(tree byte, long description, location_t where) {
  Asm code;
  code.scratch("=&r", pointer_sized_int_node).input("m", byte);
  code.portable_line("lea {%1, %0|%0, %1}").line("or $7, %0");
  code.line(format("cmpb $%d, (%%0)", RETTOKEN_MARK));
  return code.build_check(probe_stub, "%1", description, where);
}

gasm *token_check_near(tree byte, tree mark, HOST_WIDE_INT displacement, long description,
                       location_t where) {
  Asm code;
  code.input("m", byte).input("r", mark);
  code.line(format("cmpb $%d, %ld(%%1)", RETTOKEN_MARK, displacement));
  return code.build_check(probe_stub, "%0", description, where);
}

gasm *alignment_check(tree byte, tree pointer, HOST_WIDE_INT size, long description,
                      location_t where) {
  Asm code;
  code.input("m", byte).input("r", pointer);
  code.line(format("test $%ld, %%b1", size - 1)).line("jne .Lrettoken_cold%=");
  return code.build_cold_path({}, probe_stub, "%0", std::to_string(description), where);
}

tree probed_byte(gimple *statement) {
  gasm *probe = caller_of(probe_stub, statement);
  return probe ? input_of(probe, 0) : NULL_TREE;
}

tree mark_of(gasm *probe) { return gimple_asm_noutputs(probe) ? result_of(probe) : NULL_TREE; }

gasm *bound_check(const Bound &bound, tree byte, const Comparison &comparison, tree room,
                  location_t where) {
  std::string label = write_bound(bound.flags, bound.unit, bound.access_size, bound.name);
  Asm code;
  code.input("m", byte).input("r", comparison.index).input("re", comparison.limit);
  code.input("re", room).portable_line("cmp {%2, %1|%1, %2}").line("jae .Lrettoken_cold%=");
  std::vector<std::string> arguments = {"mov {%1, -24(%%rsp)|[rsp-24], %1}",
                                        "mov{q %3, -32(%%rsp)| qword ptr [rsp-32], %3}"};
  if (int shift = comparison.shift)
    arguments.push_back(format("shl{q $%d, -24(%%%%rsp)| qword ptr [rsp-24], %d}", shift, shift));
  return code.build_cold_path(arguments, bound_stub, "%0", label + " - .", where);
}

std::optional<Comparison> comparison_of(gimple *statement) {
  gasm *check = caller_of(bound_stub, statement);
  if (!check) return std::nullopt;
  return Comparison{input_of(check, 1), input_of(check, 2)};
}

// Code that is built to leave the vector registers alone may run where they are not saved.
// And a register variable could be in one of the registers that the question takes.
bool can_ask_if_clean() {
  unsigned i;
  tree variable;
  FOR_EACH_LOCAL_DECL(cfun, i, variable) {
    if (VAR_P(variable) && DECL_HARD_REGISTER(variable)) return false;
  }
  return TARGET_SSE2;
}

// GCC does not know of this call, so a leaf function keeps its variables in registers.
tree ask_if_clean(tree first, tree more, location_t where, gimple_seq *steps) {
  need_stub(clean_stub);
  Asm code;
  code.scratch("=&a", unsigned_type_node).scratch("=&d", sizetype);
  code.input("m", first).tied_input(1, more).clobber("rcx");
  for (int i = 0; i < vector_registers; i++) code.clobber(format("xmm%d", i).c_str());
  code.portable_line("lea {%2, %%rax|rax, %2}").line("add %%rax, %%rdx");
  gasm *question = code.line(format("call %s", clean_stub)).build(where);
  gimple_seq_add_stmt(steps, question);
  return result_of(question);
}

tree hidden_copy(tree value, gimple_seq *steps) {
  Asm code;
  code.scratch("=r", TREE_TYPE(value)).tied_input(0, value).line("");
  gasm *copy = code.build(UNKNOWN_LOCATION);
  gimple_asm_set_volatile(copy, false);
  gimple_seq_add_stmt(steps, copy);
  return result_of(copy);
}

} // namespace rettoken
