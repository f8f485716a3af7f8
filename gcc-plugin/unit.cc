// Works out what the unit as a whole needs of the runtime: its unit flags and its stubs.
#include "gcc-plugin/arch/x86_64/module.h"
#include "gcc-plugin/base/format.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/plugin.h"
#include "gcc-plugin/redzones/inspection.h"
#include "gcc-plugin/uninit/probes.h"
#include "unit-recovers.h"

#include "opts.h"
#include "toplev.h"

namespace rettoken {
namespace {

unsigned unit_flags;

// Whether the runtime defines this function, so that a call of it needs a stub. That is all of the
// sanitizer interface, less the hooks that programs define themselves.
bool is_runtime_function(const char *symbol) {
  for (const char *hook : {"_default_", "_on_error", "_cov_", "_hook_", "_is_turned_off"})
    if (strstr(symbol, hook)) return false;
  for (const char *prefix : {"__asan_", "__lsan_", "__sanitizer_", "__rettoken_"})
    if (startswith(symbol, prefix)) return true;
  return strcmp(symbol, "rettoken_poison") == 0 || strcmp(symbol, "rettoken_unpoison") == 0;
}

// Asks for stubs for the functions that GCC's own ASan instrumentation calls. It makes those calls
// as it expands a function, so they are not in the call graph, only among the symbols that were
// output.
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

// Whether the user has asked for -fsanitize-recover=address. The plugin sets GCC's own flag anyway.
bool recovery_was_asked_for() {
  bool asked = false;
  for (unsigned i = 0; i < save_decoded_options_count; i++) {
    const cl_decoded_option &option = save_decoded_options[i];
    if (option.opt_index != OPT_fsanitize_recover_) continue;
    std::string names = format(",%s,", option.arg);
    if (names.find(",address,") != std::string::npos || names.find(",all,") != std::string::npos)
      asked = option.value != 0;
  }
  return asked;
}

} // namespace

void note_external_functions() {
  if (unit_inspects_stack()) unit_flags |= RETTOKEN_UNIT_SEES_STACK;
  cgraph_node *node;
  FOR_EACH_FUNCTION(node) {
    if (node->definition || DECL_WEAK(node->decl)) continue;
    // Built-ins are skipped: GCC declares ASan's entry points as such, and note_shadow_calls finds
    // those that it uses. A program may call __asan_handle_no_return itself.
    if (fndecl_built_in_p(node->decl) &&
        !fndecl_built_in_p(node->decl, BUILT_IN_ASAN_HANDLE_NO_RETURN))
      continue;
    std::string symbol = symbol_of(node->decl);
    if (is_runtime_function(symbol.c_str())) need_stub(symbol);
    if (symbol == "__asan_poison_memory_region" || symbol == "rettoken_poison" ||
        startswith(symbol.c_str(), "__sanitizer_annotate_"))
      unit_poisons_by_hand = true;
    if (symbol == "dlopen") unit_flags |= RETTOKEN_UNIT_DLOPEN;
    if (symbol == "__rettoken_start") unit_flags |= RETTOKEN_UNIT_DEFERRED;
    if (symbol == "__rettoken_loop") unit_flags |= RETTOKEN_UNIT_LOOP;
    if (symbol == "__rettoken_input") unit_flags |= RETTOKEN_UNIT_INPUT;
    if (symbol == "__rettoken_testcase") unit_flags |= RETTOKEN_UNIT_INPUT | RETTOKEN_UNIT_TESTCASE;
  }
}

void finish_unit() {
  bool reads_shadow = settings.mode->checks == CHECKS_ASAN;
  if (reads_shadow) note_shadow_calls();
  if (settings.mode->checks == CHECKS_TOKENS) unit_flags |= RETTOKEN_UNIT_REVEALS;
  if (recovery_was_asked_for()) unit_flags |= RETTOKEN_UNIT_RECOVERS;
  write_module(unit_flags | settings.mode->flags, probed_function_markers(), reads_shadow);
}

} // namespace rettoken
