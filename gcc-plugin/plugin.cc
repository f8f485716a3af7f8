// rettoken.so: reads its arguments, sets the compiler's flags and places its passes.
//
// The plugin turns on GCC's address-sanitizer flag for what the front ends and the output code do
// under it: scope marks, __SANITIZE_ADDRESS__, no_sanitize and padded globals. GCC's own checks and
// stack poisoning are then switched off, except in mode shadow.
//
// -fdump-tree-all shows the result in the dumps named rettoken and rettoken_stack.
#include "gcc-plugin/plugin.h"

#include "gcc-plugin/arch/x86_64/addressing.h"
#include "gcc-plugin/arch/x86_64/machine.h"
#include "gcc-plugin/base/scopes.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/bounds/bounds.h"
#include "gcc-plugin/checks/checks.h"
#include "gcc-plugin/coverage/coverage.h"
#include "gcc-plugin/coverage/operands.h"
#include "gcc-plugin/lines/code_lines.h"
#include "gcc-plugin/pools/pools.h"
#include "gcc-plugin/redzones/inspection.h"
#include "gcc-plugin/redzones/redzones.h"
#include "gcc-plugin/uninit/probes.h"
#include "plugin-version.h"

__attribute__((visibility("default"))) int plugin_is_GPL_compatible;

namespace rettoken {

namespace {

// GCC takes one function at a time through the passes from EarlyPass to StackPass. These are that
// function, once EarlyPass has seen it, and whether it gets checks.
tree instrumented;
bool checked;

// Whether GCC's own ASan passes instrument that function, as in mode shadow.
bool left_to_gcc() { return checked && settings.mode->checks == CHECKS_ASAN; }

// Keeps GCC from giving the frame ASan's redzones as it expands the function. This must wait until
// after the tail-call passes, which look past scope marks only in a sanitized function.
void disable_gcc_stack_poisoning(tree decl) {
  unsigned HOST_WIDE_INT flags = SANITIZE_ADDRESS | SANITIZE_USER_ADDRESS;
  if (tree old = lookup_attribute("no_sanitize", DECL_ATTRIBUTES(decl)))
    flags |= tree_to_uhwi(TREE_VALUE(old));
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("no_sanitize"),
                                    build_int_cstu(uint64_type_node, flags), DECL_ATTRIBUTES(decl));
}

unsigned finish_changes(function *fn) {
  mark_virtual_operands_for_renaming(fn);
  return TODO_update_ssa;
}

pass_data describe(const char *name) {
  return {GIMPLE_PASS, name, OPTGROUP_NONE, TV_NONE, PROP_ssa | PROP_cfg, 0, 0, 0, 0};
}

// Marks the bounds of array members, before GCC folds the calls of its built-in functions.
struct MembersPass : gimple_opt_pass {
  MembersPass()
      : gimple_opt_pass({GIMPLE_PASS, "rettoken_members", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0},
                        g) {}
  opt_pass *clone() override { return new MembersPass; }

  unsigned execute(function *fn) override {
    redirect_vector_annotation(fn);
    mark_member_bounds(fn);
    return 0;
  }
};

// Drops the markers that inlining and unrolling have made needless, so that GCC can split the
// structures that they name.
struct PrunePass : gimple_opt_pass {
  PrunePass() : gimple_opt_pass(describe("*rettoken_prune"), g) {}
  opt_pass *clone() override { return new PrunePass; }

  unsigned execute(function *fn) override {
    return prune_member_markers(fn) ? TODO_remove_unused_locals | TODO_update_address_taken : 0;
  }
};

// Looks for code that inspects its stack, while each function is still as the source has it.
struct InspectionPass : gimple_opt_pass {
  InspectionPass() : gimple_opt_pass(describe("*rettoken_inspection"), g) {}
  opt_pass *clone() override { return new InspectionPass; }

  unsigned execute(function *fn) override {
    note_stack_inspection(fn);
    return 0;
  }
};

// Adds coverage and checks. It stands where GCC's own ASan pass does: before the loop optimisers,
// which turn accesses into ones that the source does not make.
struct EarlyPass : gimple_opt_pass {
  EarlyPass() : gimple_opt_pass(describe("rettoken"), g) {}
  opt_pass *clone() override { return new EarlyPass; }
  bool gate(function *fn) override { return fn->decl != instrumented; }

  unsigned execute(function *fn) override {
    instrumented = fn->decl;
    // The constructor that registers the globals is GCC's own, and gets no coverage. It is told
    // from the program's functions by this flag, which GCC drops while it builds the constructor.
    bool from_source = (flag_sanitize & SANITIZE_ADDRESS) != 0;
    bool naked = lookup_attribute("naked", DECL_ATTRIBUTES(fn->decl)) != NULL_TREE;
    checked = settings.mode->checks != CHECKS_NONE && !naked && !reserves_scratch_register(fn) &&
              sanitize_flags_p(SANITIZE_ADDRESS, fn->decl);
    redirect_asan_calls(fn);
    bool covered = settings.coverage && from_source && !naked;
    if (covered) add_coverage(fn);
    if (from_source) add_to_code_hash(fn);
    if (covered && settings.compares) add_integer_sites(fn);
    lower_member_markers(fn, checked);
    if (checked) add_checks(fn);
    if (!checked && settings.mode->checks == CHECKS_TOKENS && from_source && !naked &&
        !reserves_scratch_register(fn))
      reveal_poisoned_contents(fn);
    if (checked && settings.mode->probes) {
      probe_loads(fn);
      probe_foreign_calls(fn);
      probe_unset_values(fn);
    }
    if (covered && settings.compares) add_memcmp_sites(fn);
    if (checked) hoist_loop_checks(fn);
    return finish_changes(fn);
  }
};

// Adds the stack's redzones. It runs after all optimisers and most warnings, which would be misled
// once the variables are merged into one array.
struct StackPass : gimple_opt_pass {
  StackPass() : gimple_opt_pass(describe("rettoken_stack"), g) {}
  opt_pass *clone() override { return new StackPass; }

  unsigned execute(function *fn) override {
    count_checks(fn);
    if (checked) keep_callers_visible(fn);
    if (!left_to_gcc()) {
      lower_dead_values(fn, checked);
      if (checked) protect_stack(fn);
      remove_scope_marks(fn);
      disable_gcc_stack_poisoning(fn->decl);
    }
    if (checked) index_check_operands(fn);
    instrumented = NULL_TREE;
    return finish_changes(fn);
  }
};

struct LineMarkersPass : rtl_opt_pass {
  LineMarkersPass()
      : rtl_opt_pass({RTL_PASS, "*rettoken_line_markers", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0},
                     g) {}
  opt_pass *clone() override { return new LineMarkersPass; }

  unsigned execute(function *fn) override {
    drop_unsafe_line_markers();
    mark_if_annotated(fn);
    return 0;
  }
};

void place(const char *plugin, opt_pass *pass, const char *before) {
  register_pass_info info = {pass, before, 0, PASS_POS_INSERT_BEFORE};
  register_callback(plugin, PLUGIN_PASS_MANAGER_SETUP, nullptr, &info);
}

// GCC's stock test also compares the configure arguments and the date, which differ between a
// distribution's rebuilds of one release. The internal interfaces depend on the release alone.
bool compiler_fits(const plugin_gcc_version *running) {
  if (strcmp(running->basever, gcc_version.basever) == 0) return true;
  error("rettoken was built for GCC %s, but this is GCC %s; use that compiler, or rebuild rettoken "
        "with %<./configure TARGET_CC=... TARGET_CXX=...%>",
        gcc_version.basever, running->basever);
  return false;
}

bool flags_fit() {
  if (flag_sanitize & (SANITIZE_ADDRESS | SANITIZE_HWADDRESS | SANITIZE_THREAD | SANITIZE_LEAK)) {
    error("rettoken cannot share a program with the address, thread or leak sanitizer; drop that "
          "%<-fsanitize%> flag");
    return false;
  }
  return machine_is_supported();
}

void set_flags() {
  // What -fsanitize=address sets. It changes the control-flow graph, so every mode has it, and all
  // count the same edges.
  flag_sanitize |= SANITIZE_ADDRESS | SANITIZE_USER_ADDRESS;
  flag_aggressive_loop_optimizations = 0;
  if (!global_options_set.x_flag_sanitize_address_use_after_scope)
    flag_sanitize_address_use_after_scope = 1;
  flag_stack_reuse = SR_NONE;
  // GCC would test both sides of a cheap && at once, and a fuzzer would not see the first one pass.
  if (settings.coverage) param_logical_op_non_short_circuit = 0;
  if (settings.mode->checks == CHECKS_NONE) param_asan_globals = 0;
  // In mode shadow the runtime may find that poison is stale, left by a frame that is gone, and let
  // the program go on. So GCC's checks must be able to return. The runtime tells whose frame it is
  // by the function's address, so a function must not be split into hot and cold parts.
  flag_sanitize_recover |= SANITIZE_ADDRESS | SANITIZE_USER_ADDRESS;
  if (settings.mode->checks == CHECKS_ASAN) {
    flag_reorder_blocks_and_partition = 0;
    global_options_set.x_flag_reorder_blocks_and_partition = 1;
  }

  set_machine_flags();
  // The runtime unwinds to tell live frames from dead ones.
  flag_asynchronous_unwind_tables = 1;
  global_options_set.x_flag_asynchronous_unwind_tables = 1;
  // Link-time optimisation is turned off. An object then holds finished code, and a link without
  // the plugin cannot lose the checks.
  flag_lto = nullptr;
  flag_generate_lto = 0;
}

// GCC asks here whether each pass may run. This turns off its ASan passes where ours replace them.
void on_gate(void *runs, void *) {
  const char *pass = current_pass->name ? current_pass->name : "";
  // What GCC learns of a function with its checks in would steer how it optimises the callers, and
  // their edges would differ between the modes.
  bool learns = cfun && cfun->decl == instrumented &&
                (startswith(pass, "modref") || startswith(pass, "local-pure-const"));
  if (learns || (startswith(pass, "asan") && !left_to_gcc())) *static_cast<bool *>(runs) = false;
}

void on_attributes(void *, void *) { register_bounds_attribute(); }

void on_pragmas(void *, void *) {
  show_settings_to_ccache();
  define_macros();
}

void on_ipa_end(void *, void *) {
  expose_static_aggregates();
  note_external_functions();
  if (settings.mode->probes) note_probed_functions();
  if (settings.mode->checks != CHECKS_NONE) grow_common_symbols();
  pad_variables();
}

void on_unit_end(void *, void *) {
  if (seen_error() || !asm_out_file) return;
  finish_common_symbols();
  finish_padded_variables();
  finish_dictionary();
  finish_code_hash();
  finish_unit();
}

} // namespace
} // namespace rettoken

__attribute__((visibility("default"))) int plugin_init(plugin_name_args *plugin,
                                                       plugin_gcc_version *version) {
  using namespace rettoken;
  if (!compiler_fits(version)) return 1;
  const char *name = plugin->base_name;
  static plugin_info info = {RETTOKEN_VERSION, arguments_help()};
  register_callback(name, PLUGIN_INFO, nullptr, &info);
  if (!read_arguments(plugin)) return 1;
  // What reaches the link-time optimiser was compiled without the plugin, and stays plain.
  if (strcmp(lang_hooks.name, "GNU GIMPLE") == 0) return 0;
  if (!flags_fit() || !read_afl_lists()) return 1;
  set_flags();
  place(name, new MembersPass, "lower");
  place(name, new InspectionPass, "einline");
  place(name, new PrunePass, "forwprop");
  place(name, new EarlyPass, "asan");
  place(name, new EarlyPass, "asan0");
  place(name, new StackPass, "sanopt");
  place(name, new LineMarkersPass, "final");
  register_callback(name, PLUGIN_ATTRIBUTES, on_attributes, nullptr);
  register_callback(name, PLUGIN_PRAGMAS, on_pragmas, nullptr);
  register_callback(name, PLUGIN_OVERRIDE_GATE, on_gate, nullptr);
  register_callback(name, PLUGIN_ALL_IPA_PASSES_END, on_ipa_end, nullptr);
  register_callback(name, PLUGIN_FINISH_UNIT, on_unit_end, nullptr);
  register_tree_roots(name);
  watch_for_code_lines(name);
  return 0;
}
