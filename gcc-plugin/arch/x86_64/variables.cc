#include "gcc-plugin/arch/x86_64/variables.h"

#include "gcc-plugin/arch/x86_64/asm.h"
#include "gcc-plugin/arch/x86_64/module.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

std::string open_section(const char *name, const char *flags, const std::string &group) {
  if (group.empty()) return format("\t.pushsection %s,\"%s\",@progbits\n", name, flags);
  return format("\t.pushsection %s,\"%sG\",@progbits,%s,comdat\n", name, flags, group.c_str());
}

// A function, at the label 1, that returns the calling thread's address of a variable. Linkers
// disagree about a thread-local offset that stands in data, but not about these sequences.
std::string locator(const char *label, const std::string &group) {
  std::string body =
      flag_shlib ? format("\tpush %%rax; .cfi_adjust_cfa_offset 8\n"
                          "\tlea %s@tlsld(%%rip),%%rdi\n\tcall __tls_get_addr@PLT\n"
                          "\tlea %s@dtpoff(%%rax),%%rax\n\tpop %%rdx; .cfi_adjust_cfa_offset -8\n",
                          label, label)
                 : format("\tmov %%fs:0,%%rax\n\tlea %s@tpoff(%%rax),%%rax\n", label);
  return open_section(".text.rettoken_locators", "ax", group) + "1:\t.cfi_startproc\n" +
         (flag_cf_protection & CF_BRANCH ? "\tendbr64\n" : "") + body +
         "\tret\n\t.cfi_endproc\n\t.popsection\n";
}

// The label is a local name for this unit's copy, whatever the symbol comes to be bound to.
std::string entry(const PaddedVariable &variable, const std::string &label) {
  std::string text = format("\t.set %s,\"%s\"\n", label.c_str(), variable.symbol.c_str());
  if (variable.is_thread_local) text += locator(label.c_str(), variable.group);
  text += open_section(".rodata.rettoken_names", "a", variable.group) +
          "2:" + string_directive(variable.name.c_str()) +
          string_directive(variable.place.c_str()) + "\t.popsection\n";
  return text + open_section("rettoken_padded", "aR", variable.group) +
         format("\t.balign 8\n\t.quad %s - ., %ld\n\t.long 2b - .\n\t.byte %ld, %ld, %d, 0\n"
                "\t.popsection\n",
                variable.is_thread_local ? "1b" : label.c_str(), variable.size, variable.left,
                variable.right, variable.is_thread_local);
}

// Hands the module's list to the runtime's `entry`. The empty item keeps the list's section in
// existence if the linker has dropped all others.
std::string list_call(const char *entry, const char *array) {
  need_stub(entry);
  std::string name = format("%s_call", entry);
  return open_section("rettoken_padded", "aR", name) +
         format("\t.balign 8\n\t.zero %zu\n\t.popsection\n", sizeof(rettoken_padded)) +
         array_function(array, name, name.c_str(), 98,
                        format("\t.hidden __start_rettoken_padded, __stop_rettoken_padded\n"
                               "\tlea __start_rettoken_padded(%%rip),%%rdi\n"
                               "\tlea __stop_rettoken_padded(%%rip),%%rsi\n\tjmp %s\n",
                               entry));
}

} // namespace

void write_padding(HOST_WIDE_INT size, HOST_WIDE_INT alignment) {
  write_assembly(format("\t.zero %ld\n\t.balign %ld\n", size, alignment));
}

void write_padded_variables(const std::vector<PaddedVariable> &variables) {
  if (variables.empty()) return;
  std::string text = list_call("__rettoken_padded", "init_array");
  bool has_thread_locals = false;
  for (size_t i = 0; i < variables.size(); i++) {
    text += entry(variables[i], format(".Lrettoken_padded%zu", i));
    has_thread_locals |= variables[i].is_thread_local;
  }
  // A destructor costs each run page faults, so there is one only where the runtime must be told.
  if (flag_shlib && (has_thread_locals || mode_keeps_map(settings.mode)))
    text += list_call("__rettoken_padded_end", "fini_array");
  write_assembly(text);
}

} // namespace rettoken
