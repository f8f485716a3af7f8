// What lets an object link and run with or without the runtime: hidden stubs that forward to it if
// it is there, and the rettoken_module that two constructors hand to it. All of it is in COMDAT
// groups, so each executable or library keeps one copy.
#include "emit.h"
#include "plugin.h"
#include "uninit/probes.h"

#include <sys/mman.h>
#include <sys/syscall.h>

namespace rettoken {
namespace {

int unit_flags;

// The sanitizer interface, less the hooks that programs define themselves.
bool is_runtime_function(const char *symbol) {
  for (const char *hook : {"_default_", "_on_error", "_cov_", "_hook_", "_is_turned_off"})
    if (strstr(symbol, hook)) return false;
  for (const char *prefix : {"__asan_", "__lsan_", "__sanitizer_", "__rettoken_"})
    if (startswith(symbol, prefix)) return true;
  return strcmp(symbol, "rettoken_poison") == 0 || strcmp(symbol, "rettoken_unpoison") == 0;
}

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

// A plain call of a weak symbol is bound to 0 in a non-PIE link; the GOT stays dynamic, except with
// mold. For that the stub has a second pointer: see import_constructor.
std::string stub(const std::string &symbol) {
  std::string target = RETTOKEN_ENTRY_PREFIX + symbol;
  const char *name = target.c_str();
  bool is_cold = symbol == "__rettoken_slow" || symbol == "__rettoken_suspect";
  const char *result = is_cold ? "mov -8(%rsp),%r11; " : "xor %eax,%eax; ";
  return hidden_function(symbol, symbol,
                         format("\t.weak %s\n\tcmpq $0,%s@GOTPCREL(%%rip)\n\tje 1f\n"
                                "\tjmp *%s@GOTPCREL(%%rip)\n"
                                "1:\tcmpq $0,3f(%%rip)\n\tje 2f\n\tjmp *3f(%%rip)\n2:\t%sret\n",
                                name, name, name, result)) +
         import_entry(symbol.c_str(), "3", name);
}

// GCC registers globals at priority 99, and programs may use 101 and above.
std::string constructor(const std::string &name, const char *group, int priority,
                        const std::string &body) {
  return hidden_function(name, group, body) +
         format("\t.pushsection .init_array.%05d,\"awG\",@init_array,%s,comdat\n"
                "\t.balign 8\n\t.quad %s\n\t.popsection\n",
                priority, group, name.c_str());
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

// GCC makes these calls up as it expands a function, so only the output knows of them.
void note_shadow_calls() {
  std::vector<std::string> names = {"handle_no_return", "alloca_poison", "allocas_unpoison",
                                    "poison_stack_memory", "unpoison_stack_memory"};
  for (const char *direction : {"load", "store"}) {
    for (const char *size : {"1", "2", "4", "8", "16", "_n", "N"}) {
      names.push_back(format("report_%s%s_noabort", direction, size));
      names.push_back(format("%s%s_noabort", direction, size));
    }
  }
  for (int frame_class = 0; frame_class <= 10; frame_class++)
    for (const char *action : {"malloc", "free"})
      names.push_back(format("stack_%s_%d", action, frame_class));
  for (const std::string &name : names) {
    tree symbol = maybe_get_identifier(("__asan_" + name).c_str());
    if (symbol && TREE_SYMBOL_REFERENCED(symbol)) need_stub(IDENTIFIER_POINTER(symbol));
  }
}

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
  // afl-fuzz runs only programs that hold this string.
  return text + string_directive("__AFL_SHM_ID") + "\t.popsection\n";
}

} // namespace

void note_external_functions() {
  cgraph_node *node;
  FOR_EACH_FUNCTION(node) {
    if (node->definition || DECL_WEAK(node->decl)) continue;
    // GCC knows some of the interface as built-ins. Its own use of the others comes later.
    if (fndecl_built_in_p(node->decl) &&
        !fndecl_built_in_p(node->decl, BUILT_IN_ASAN_HANDLE_NO_RETURN))
      continue;
    std::string symbol = symbol_of(node->decl);
    if (is_runtime_function(symbol.c_str())) need_stub(symbol);
    if (symbol == "dlopen") unit_flags |= RETTOKEN_UNIT_DLOPEN;
    if (symbol == "pthread_getattr_np" || symbol == "GC_init" || symbol == "GC_malloc")
      unit_flags |= RETTOKEN_UNIT_SEES_STACK;
    if (symbol == "__rettoken_start") unit_flags |= RETTOKEN_UNIT_DEFERRED;
    if (symbol == "__rettoken_loop") unit_flags |= RETTOKEN_UNIT_LOOP;
    if (symbol == "__rettoken_input") unit_flags |= RETTOKEN_UNIT_INPUT;
  }
}

void write_module() {
  if (settings.mode == Mode::token) unit_flags |= RETTOKEN_UNIT_TOKEN;
  if (settings.uninit) unit_flags |= RETTOKEN_UNIT_UNINIT;
  if (settings.mode == Mode::lite) unit_flags |= RETTOKEN_UNIT_LITE;
  if (settings.mode == Mode::tree) unit_flags |= RETTOKEN_UNIT_TREE;
  std::string text = module_data() + import_constructor();
  text += module_constructor("__rettoken_module", 1);
  text += module_constructor("__rettoken_module_ready", 100);
  if (settings.mode == Mode::shadow) {
    unit_flags |= RETTOKEN_UNIT_SHADOW;
    text += "\t.weak " RETTOKEN_ENTRY_PREFIX "__rettoken_module\n" + empty_shadow_constructor();
    note_shadow_calls();
  }
  text += "\t.pushsection rettoken_units,\"aR\",@progbits\n\t.balign 4\n" +
          probed_function_labels() + format("\t.long %d\n\t.popsection\n", unit_flags);
  for (const std::string &symbol : needed_stubs()) text += stub(symbol);
  write_assembly(text);
}

} // namespace rettoken
