// What lets an object link and run with or without the runtime: hidden stubs that forward to it if
// it is there, and the rettoken_module that two constructors hand to it. All of it is in COMDAT
// groups, so each executable or library keeps one copy.
#include "gcc-plugin/arch/x86_64/module.h"

#include "gcc-plugin/arch/x86_64/asm.h"
#include "gcc-plugin/base/statements.h"

#include <sys/mman.h>
#include <sys/syscall.h>

namespace rettoken {
namespace {

// A function that its executable or library does not export, in the COMDAT group `group`.
std::string hidden_function(const std::string &symbol, const std::string &group,
                            const std::string &body) {
  const char *name = symbol.c_str();
  return format("\t.pushsection .text.%s,\"axG\",@progbits,%s,comdat\n"
                "\t.weak %s\n\t.hidden %s\n\t.type %s,@function\n\t.balign 16\n"
                "%s:\n\t.cfi_startproc\n%s%s\t.cfi_endproc\n\t.size %s,.-%s\n\t.popsection\n",
                name, group.c_str(), name, name, name, name,
                flag_cf_protection & CF_BRANCH ? "\tendbr64\n" : "", body.c_str(), name, name);
}

// An entry of the section rettoken_imports: a null pointer at `label`, then one to the name of the
// function that belongs there.
std::string import_entry(const char *group, const char *label, const char *function) {
  return format("\t.pushsection rettoken_imports,\"awG\",@progbits,%s,comdat\n"
                "\t.balign 8\n%s:\t.quad 0, 4f\n\t.popsection\n"
                "\t.pushsection .rodata.%s,\"aG\",@progbits,%s,comdat\n4:%s\t.popsection\n",
                group, label, group, group, string_directive(function).c_str());
}

// The function `symbol`, which jumps to the runtime's, or returns 0 without a runtime. It looks in
// the GOT, since a link without PIE binds a plain call of a weak symbol to 0 for good. mold does
// that to the GOT too, so the stub then tries a second pointer: see import_constructor.
std::string stub(const std::string &symbol) {
  std::string target = RETTOKEN_ENTRY_PREFIX + symbol;
  const char *name = target.c_str();
  bool is_cold = symbol == "__rettoken_slow" || symbol == "__rettoken_outside" ||
                 symbol == "__rettoken_suspect";
  const char *result = is_cold ? "mov -8(%rsp),%r11; " : "xor %eax,%eax; ";
  return hidden_function(symbol, symbol,
                         format("\t.weak %s\n\tcmpq $0,%s@GOTPCREL(%%rip)\n\tje 1f\n"
                                "\tjmp *%s@GOTPCREL(%%rip)\n"
                                "1:\tcmpq $0,3f(%%rip)\n\tje 2f\n\tjmp *3f(%%rip)\n2:\t%sret\n",
                                name, name, name, result)) +
         import_entry(symbol.c_str(), "3", name);
}

// A function that runs at start-up, in order of `priority`. Ours must fit around two facts: GCC
// registers globals at priority 99, and programs may use 101 and above.
std::string constructor(const std::string &name, const char *group, int priority,
                        const std::string &body) {
  return array_function("init_array", name, group, priority, body);
}

std::string module_constructor(const std::string &entry, int priority) {
  need_stub(entry);
  return constructor(entry + "_constructor", "__rettoken_this_module", priority,
                     "\tlea __rettoken_this_module(%rip),%rdi\n\tjmp " + entry + "\n");
}

// Returns 1 if a dl_phdr_info's name holds "minshado", as the runtime's does, and otherwise 0.
const char is_runtime_code[] = R"(
	mov 8(%rdi),%rdi; movabs $0x6d696e736861646f,%rdx; xor %eax,%eax
1:	shl $8,%rax; mov (%rdi),%al; inc %rdi	# the last eight letters
	cmp %rdx,%rax; je 2f
	test %al,%al; jne 1b
2:	cmp %rdx,%rax; sete %al; movzbl %al,%eax
	ret
)";

// Fills rettoken_imports if the GOT is empty although the runtime is loaded. It asks before it
// looks anything up, because a dlsym that fails calls malloc and leaves an error behind.
const char import_code[] = R"(
	.weak dl_iterate_phdr, dlsym
	.hidden __start_rettoken_imports, __stop_rettoken_imports
	push %rbx; .cfi_adjust_cfa_offset 8; .cfi_rel_offset %rbx, 0
	cmpq $0,)" RETTOKEN_ENTRY_PREFIX R"(__rettoken_module@GOTPCREL(%rip); jne 2f
	cmpq $0,dlsym@GOTPCREL(%rip); je 2f
	cmpq $0,dl_iterate_phdr@GOTPCREL(%rip); je 2f
	lea __rettoken_is_runtime(%rip),%rdi; call *dl_iterate_phdr@GOTPCREL(%rip)
	test %eax,%eax; je 2f
	lea __start_rettoken_imports(%rip),%rbx
1:	xor %edi,%edi; mov 8(%rbx),%rsi; call *dlsym@GOTPCREL(%rip)	# in RTLD_DEFAULT
	mov %rax,(%rbx); add $16,%rbx
	lea __stop_rettoken_imports(%rip),%rax; cmp %rax,%rbx; jb 1b
2:	pop %rbx; .cfi_adjust_cfa_offset -8; .cfi_restore %rbx
	ret
)";

// mold binds an executable's undefined weak symbols to 0 for good. Without this constructor, a
// program that was built with the plugin alone would never reach a preloaded runtime.
std::string import_constructor() {
  const char *name = "__rettoken_import";
  return hidden_function("__rettoken_is_runtime", name, is_runtime_code) +
         constructor(name, name, 0, import_code) +
         // An entry of its own tells whether the runtime was found this way.
         "\t.weak __rettoken_imported\n\t.hidden __rettoken_imported\n" +
         import_entry(name, "__rettoken_imported", RETTOKEN_ENTRY_PREFIX "__rettoken_module");
}

// Without the runtime, code in mode shadow still reads a shadow. It gets an empty one for all
// memory.
std::string empty_shadow_constructor() {
  const char *name = "__rettoken_empty_shadow";
  return constructor(name, name, 1,
                     format("\tcmpq $0," RETTOKEN_ENTRY_PREFIX "__rettoken_module@GOTPCREL(%%rip)\n"
                            "\tjne 1f\n\tcmpq $0,__rettoken_imported(%%rip)\n"
                            "\tjne 1f\n\tmov $%d,%%eax; mov $%d,%%edi; movabs $1<<44,%%rsi\n"
                            "\tmov $%d,%%edx; mov $%d,%%r10d; or $-1,%%r8; xor %%r9d,%%r9d\n"
                            "\tsyscall\n1:\tret\n",
                            SYS_mmap, RETTOKEN_SHADOW_OFFSET, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE));
}

// The rettoken_module, field by field.
std::string module_data() {
  std::string text =
      "\t.pushsection .data.rettoken,\"awG\",@progbits,__rettoken_this_module,comdat\n"
      "\t.weak __rettoken_this_module\n\t.hidden __rettoken_this_module\n"
      "\t.balign 8\n__rettoken_this_module:\n\t.quad 0\n";
  for (const char *bound :
       {"__start_rettoken_edges", "__stop_rettoken_edges", "__start_rettoken_after_edges",
        "__start_rettoken_units", "__stop_rettoken_units", "__start_rettoken_commons",
        "__stop_rettoken_commons", "__start_rettoken_words", "__stop_rettoken_words"})
    text += format("\t.weak %s\n\t.hidden %s\n\t.quad %s\n", bound, bound, bound);
  const char *fake_frames = "__asan_option_detect_stack_use_after_return";
  text +=
      format("\t.weak %s\n\t.hidden %s\n%s:\n\t.long 0\n", fake_frames, fake_frames, fake_frames);
  text += format("\t.byte %d, 0xff, 0, 0\n", RETTOKEN_DEFAULT_FILL);
  // afl-fuzz runs only programs that hold the first string, and offers its futex for the second.
  return text + string_directive("__AFL_SHM_ID") + string_directive("##SIG_AFL_PERSISTENT##") +
         "\t.popsection\n";
}

} // namespace

std::string array_function(const char *array, const std::string &name, const char *group,
                           int priority, const std::string &body) {
  return hidden_function(name, group, body) +
         format("\t.pushsection .%s.%05d,\"awG\",@%s,%s,comdat\n"
                "\t.balign 8\n\t.quad %s\n\t.popsection\n",
                array, priority, array, group, name.c_str());
}

void write_module(unsigned unit_flags, const std::set<std::string> &markers, bool reads_shadow) {
  std::string text = module_data() + import_constructor();
  text += module_constructor("__rettoken_module", 1);
  text += module_constructor("__rettoken_module_ready", 100);
  if (reads_shadow)
    text += "\t.weak " RETTOKEN_ENTRY_PREFIX "__rettoken_module\n" + empty_shadow_constructor();
  text += "\t.pushsection rettoken_units,\"aR\",@progbits\n\t.balign 4\n";
  for (const std::string &marker : markers) text += "\t.weak " + marker + "\n" + marker + ":\n";
  text += format("\t.long %u\n\t.popsection\n", unit_flags);
  for (const std::string &symbol : needed_stubs()) text += stub(symbol);
  write_assembly(text);
}

} // namespace rettoken
