#include "gcc-plugin/arch/x86_64/instructions.h"

#include "gcc-plugin/arch/x86_64/asm.h"
#include "gcc-plugin/arch/x86_64/sections.h"
#include "gcc-plugin/base/settings.h"

namespace rettoken {
namespace {

std::string operand_of(Counter counter) {
  return format("%s+%zu(%%%%rip)", counters_label(counter.function_number).c_str(), counter.offset);
}

// A field of this executable's or library's rettoken_module.
std::string module_operand(size_t offset) {
  return format("__rettoken_this_module+%zu(%%%%rip)", offset);
}

// Memcheck would report coverage code that acts on an uninitialised value as a use of that value.
// Under Memcheck this field is 0, and such code then ignores the program's values.
std::string live_operand() { return module_operand(offsetof(rettoken_module, live)); }

// The instruction that counts an edge, up to its counter. The runtime knows it by its shape.
const char counting[] = "adcb $0, ";

} // namespace

// The comparison sets the carry flag while the counter is below its limit. This needs neither a
// branch nor a register, and writes the counter once. But each count has to wait for the last one's
// write, which takes longer than a turn of a tight loop. So there a full counter is left alone.
gasm *count_edge(Counter counter, bool in_tight_loop, location_t where) {
  Asm code;
  code.line(format("cmpb $%d, ", RETTOKEN_COUNTER_LIMIT) + operand_of(counter));
  if (in_tight_loop) code.line("jae .Lrettoken_full%=");
  code.line(counting + operand_of(counter));
  if (in_tight_loop) code.line(".Lrettoken_full%=:");
  gasm *count = code.build(where);
  gimple_asm_set_inline(count, true); // the optimisers take it for one instruction
  return count;
}

bool counts_edge(gimple *statement) {
  gasm *assembly = dyn_cast<gasm *>(statement);
  const char *instruction = assembly ? strstr(gimple_asm_string(assembly), counting) : nullptr;
  return instruction && startswith(instruction + strlen(counting), ".Lrettoken");
}

gasm *count_edge_often(gasm *count, tree more) {
  const char *operand = strstr(gimple_asm_string(count), counting) + strlen(counting);
  std::string counter(operand, strcspn(operand, "\n"));
  Asm code;
  code.scratch("=&q", sizetype).scratch("=&r", sizetype).input("r", more);
  code.line("movzbl " + counter + ", %k0").line("add %2, %0");
  code.line(format("mov $%d, %%k1", RETTOKEN_COUNTER_LIMIT)).line("cmp %1, %0; cmova %1, %0");
  code.line("mov %b0, " + counter).line("cmp %1, %0").line(counting + counter);
  return code.build(gimple_location(count));
}

gasm *record_equal_bytes(tree difference, Counter first, location_t where) {
  Asm code;
  code.scratch("=r", uint64_type_node).scratch("=r", uint64_type_node).input("r", difference);
  code.line("rep bsf %2, %0").line("shr $3, %k0");
  if (settings.mode->probes) code.line("movzbl " + live_operand() + ", %k1").line("and %1, %0");
  return code.line("lea " + operand_of(first) + ", %1").line("movb $1, (%1,%0)").build(where);
}

gasm *record_equal_text(tree address, std::string text, bool any_case, Counter first,
                        location_t where) {
  for (char &byte : text) byte = static_cast<char>(any_case ? byte | ' ' : byte);
  std::string label = write_constant_text(text);
  tree bytes =
      build2(MEM_REF, build_array_type_nelts(char_type_node, text.size()), address,
             build_int_cst(build_pointer_type_for_mode(char_type_node, ptr_mode, true), 0));
  suppress_warning(bytes);
  // %0 counts the bytes that agree, %1 points to the constant, and %2 holds a byte from %3.
  Asm code;
  code.scratch("=&r", uint64_type_node).scratch("=&r", uint64_type_node);
  code.scratch("=&r", uint64_type_node).input("r", address).input("m", bytes);
  code.line("xor %k0, %k0").line("lea " + label + "(%%rip), %1");
  if (settings.mode->probes) code.line("cmpb $0, " + live_operand()).line("je .Lrettoken_done%=");
  code.line(".Lrettoken_next%=:").line("movzbl (%3,%0), %k2");
  if (any_case) code.line("test %k2, %k2").line("je .Lrettoken_done%=").line("or $32, %k2");
  code.line("cmp %b2, (%1,%0)").line("jne .Lrettoken_done%=").line("inc %k0");
  code.line(format("cmp $%zu, %%k0", text.size() - 1)).line("jb .Lrettoken_next%=");
  code.line(".Lrettoken_done%=:").line("lea " + operand_of(first) + ", %1");
  return code.line("movb $1, (%1,%0)").build(where);
}

gasm *record_prefix(tree order, tree size, tree other_size, unsigned most, Counter first,
                    location_t where) {
  Asm code;
  code.scratch("=&r", uint64_type_node).scratch("=&r", uint64_type_node);
  code.input("r", order).input("r", size).input("r", other_size);
  code.line("xor %k1, %k1; cmp %3, %4; setbe %b1; adc $0, %k1").line(format("mov $%u, %%k0", most));
  code.line("cmp %0, %3; cmovb %3, %0").line("cmp %0, %4; cmovb %4, %0");
  code.line(format("add $%u, %%k0", size_orders));
  code.line("cmp %3, %4; cmove %1, %0").line("test %2, %2; cmovne %1, %0");
  if (settings.mode->probes) code.line("movzbl " + live_operand() + ", %k1").line("and %1, %0");
  return code.line("lea " + operand_of(first) + ", %1").line("movb $1, (%1,%0)").build(where);
}

gasm *fill_probe(tree byte, unsigned mask, int kind, location_t where) {
  Asm code;
  code.scratch("=&q", unsigned_type_node).input("m", byte);
  code.line("movzbl " + module_operand(offsetof(rettoken_module, fill)) + ", %k0");
  code.portable_line("xor {%1, %b0|%b0, %1}");
  if (mask != 0xff) code.line(format("test $%u, %%b0", mask));
  return code.build_check("__rettoken_suspect", "%1", mask == 0xff ? kind : RETTOKEN_SEEN_BITS,
                          where);
}

gasm *foreign_call_probe(tree byte, const std::string &marker, location_t where) {
  Asm code;
  code.input("m", byte).line(".weak " + marker).line("cmpq $0, " + marker + "@GOTPCREL(%%rip)");
  return code.build_check("__rettoken_suspect", "%0", RETTOKEN_SEEN_PASSED, where);
}

gasm *unset_probe(tree flag, location_t where) {
  Asm code;
  code.input("r", flag).line("cmp $1, %k0");
  return code.build_check("__rettoken_suspect", nullptr, RETTOKEN_SEEN_UNSET, where);
}

} // namespace rettoken
