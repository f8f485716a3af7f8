// rettoken.so: reads its arguments, sets the compiler's flags and places its passes.
//
// The plugin turns on GCC's address-sanitizer flag for what the front ends and the output code do
// under it: scope marks, __SANITIZE_ADDRESS__, no_sanitize and padded globals. GCC's own checks and
// stack poisoning are then switched off, except in mode shadow.
//
// -fdump-tree-all shows the result in the dumps named rettoken and rettoken_stack.
#include "plugin.h"

#include "emit.h"
#include "plugin-version.h"
#include "scopes.h"
#include "uninit/probes.h"

__attribute__((visibility("default"))) int plugin_is_GPL_compatible;

namespace rettoken {

Settings settings;

namespace {

// The function in the pipeline that has had the early pass, and whether it got checks.
tree instrumented;
bool checked;

bool left_to_gcc() { return checked && settings.mode == Mode::shadow; }

// Not before the tail-call passes, which look past scope marks only in a sanitized function.
void disable_gcc_stack_poisoning(tree decl) {
  unsigned HOST_WIDE_INT flags = SANITIZE_ADDRESS | SANITIZE_USER_ADDRESS;
  if (tree old = lookup_attribute("no_sanitize", DECL_ATTRIBUTES(decl)))
    flags |= tree_to_uhwi(TREE_VALUE(old));
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("no_sanitize"),
                                    build_int_cstu(uint64_type_node, flags), DECL_ATTRIBUTES(decl));
}

// Writing tokens overwrites %r11, so checks cannot go where the program keeps a variable in it.
bool reserves_r11(function *fn) {
  unsigned i;
  tree variable;
  FOR_EACH_LOCAL_DECL(fn, i, variable) {
    if (VAR_P(variable) && DECL_HARD_REGISTER(variable) &&
        decode_reg_name(symbol_of(variable)) == R11_REG)
      return true;
  }
  return false;
}

unsigned finish_changes(function *fn) {
  mark_virtual_operands_for_renaming(fn);
  return TODO_update_ssa;
}

pass_data describe(const char *name) {
  return {GIMPLE_PASS, name, OPTGROUP_NONE, TV_NONE, PROP_ssa | PROP_cfg, 0, 0, 0, 0};
}

// Runs before the loop optimisers, which turn accesses into ones that the source does not make.
struct EarlyPass : gimple_opt_pass {
  EarlyPass() : gimple_opt_pass(describe("rettoken"), g) {}
  opt_pass *clone() override { return new EarlyPass; }
  bool gate(function *fn) override { return fn->decl != instrumented; }

  unsigned execute(function *fn) override {
    instrumented = fn->decl;
    // GCC drops the flag while it builds the constructor that registers the globals.
    bool from_source = (flag_sanitize & SANITIZE_ADDRESS) != 0;
    bool naked = lookup_attribute("naked", DECL_ATTRIBUTES(fn->decl)) != NULL_TREE;
    checked = settings.mode != Mode::none && !naked && !reserves_r11(fn) &&
              sanitize_flags_p(SANITIZE_ADDRESS, fn->decl);
    redirect_asan_calls(fn);
    if (settings.coverage && from_source && !naked) add_coverage(fn);
    if (from_source) add_to_shape(fn);
    if (checked && !left_to_gcc()) add_checks(fn);
    if (checked && settings.uninit) {
      probe_loads(fn);
      probe_foreign_calls(fn);
      probe_unset_values(fn);
    }
    return finish_changes(fn);
  }
};

// Runs after all optimisers and most warnings, which would be misled by the merged frame.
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
    instrumented = NULL_TREE;
    return finish_changes(fn);
  }
};

struct RemarksPass : rtl_opt_pass {
  RemarksPass()
      : rtl_opt_pass({RTL_PASS, "*rettoken_remarks", OPTGROUP_NONE, TV_NONE, 0, 0, 0, 0, 0}, g) {}
  opt_pass *clone() override { return new RemarksPass; }

  unsigned execute(function *) override {
    drop_unsafe_remarks();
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

bool read_argument(const std::string &key, const std::string &value) {
  static const std::map<std::string, Mode> modes = {{"token", Mode::token},   {"lite", Mode::lite},
                                                    {"shadow", Mode::shadow}, {"tree", Mode::tree},
                                                    {"uninit", Mode::token},  {"none", Mode::none}};
  if (key == "mode" && modes.count(value)) {
    settings.mode = modes.at(value);
    settings.uninit = value == "uninit";
    return true;
  }
  if (key == "coverage" && (value == "edge" || value == "none")) {
    settings.coverage = value == "edge";
    return true;
  }
  if (key == "compares" && (value == "on" || value == "off")) {
    settings.compares = value == "on";
    return true;
  }
  if (key == "allowlist" || key == "denylist") return read_list(value.c_str(), key == "allowlist");
  if (key == "mode")
    error("rettoken: bad value %qs for mode; use token, lite, shadow, tree, uninit or none",
          value.c_str());
  else if (key == "coverage")
    error("rettoken: bad value %qs for coverage; use edge or none", value.c_str());
  else if (key == "compares")
    error("rettoken: bad value %qs for compares; use on or off", value.c_str());
  else
    error("rettoken: unknown argument %qs; the arguments are mode, coverage, compares, allowlist "
          "and denylist",
          key.c_str());
  return false;
}

// A build that was set up for AFL++'s compilers keeps its lists.
bool read_afl_lists() {
  for (const char *compiler : {"GCC", "LLVM"}) {
    for (bool allows : {true, false}) {
      const char *path =
          getenv(format("AFL_%s_%sLIST", compiler, allows ? "ALLOW" : "DENY").c_str());
      if (path && *path && !read_list(path, allows)) return false;
    }
  }
  return true;
}

bool flags_fit() {
  if (flag_sanitize & (SANITIZE_ADDRESS | SANITIZE_HWADDRESS | SANITIZE_THREAD | SANITIZE_LEAK)) {
    error("rettoken cannot share a program with the address, thread or leak sanitizer; drop that "
          "%<-fsanitize%> flag");
    return false;
  }
  if (!TARGET_64BIT || TARGET_X32) {
    error("rettoken supports x86-64 only; drop %<-m32%> or %<-mx32%>");
    return false;
  }
  return true;
}

void set_flags() {
  // What -fsanitize=address sets. Every mode has it, because it shapes the control-flow graph.
  flag_sanitize |= SANITIZE_ADDRESS | SANITIZE_USER_ADDRESS;
  flag_aggressive_loop_optimizations = 0;
  if (!global_options_set.x_flag_sanitize_address_use_after_scope)
    flag_sanitize_address_use_after_scope = 1;
  flag_stack_reuse = SR_NONE;
  if (settings.mode == Mode::none) param_asan_globals = 0;
  // In mode shadow a report returns if the poison is stale.
  // It tells that by the function's address, so a function must be in one piece.
  flag_sanitize_recover |= SANITIZE_ADDRESS | SANITIZE_USER_ADDRESS;
  if (settings.mode == Mode::shadow) {
    flag_reorder_blocks_and_partition = 0;
    global_options_set.x_flag_reorder_blocks_and_partition = 1;
  }

  // A check may call its slow path from a leaf function.
  target_flags |= MASK_NO_RED_ZONE;
  global_options_set.x_target_flags |= MASK_NO_RED_ZONE;
  // The runtime unwinds to tell live frames from dead ones.
  flag_asynchronous_unwind_tables = 1;
  global_options_set.x_flag_asynchronous_unwind_tables = 1;
  // An object holds finished code, so that no way of linking it can lose the checks.
  flag_lto = nullptr;
  flag_generate_lto = 0;
}

void on_gate(void *runs, void *) {
  const char *pass = current_pass->name ? current_pass->name : "";
  // What GCC learns of a function with its checks in would steer how it optimises the callers, and
  // their edges would differ between the modes.
  bool learns = cfun && cfun->decl == instrumented &&
                (startswith(pass, "modref") || startswith(pass, "local-pure-const"));
  if (learns || (startswith(pass, "asan") && !left_to_gcc())) *static_cast<bool *>(runs) = false;
}

void on_pragmas(void *, void *) {
  show_settings_to_ccache();
  define_macros();
}

void on_ipa_end(void *, void *) {
  expose_static_aggregates();
  note_external_functions();
  if (settings.uninit) note_probed_functions();
  if (settings.mode != Mode::none) grow_common_symbols();
}

void on_unit_end(void *, void *) {
  if (seen_error() || !asm_out_file) return;
  write_common_symbols();
  write_words();
  write_shape();
  write_module();
}

} // namespace
} // namespace rettoken

__attribute__((visibility("default"))) int plugin_init(plugin_name_args *plugin,
                                                       plugin_gcc_version *version) {
  using namespace rettoken;
  if (!compiler_fits(version)) return 1;
  const char *name = plugin->base_name;
  static plugin_info info = {RETTOKEN_VERSION,
                             "mode=token|lite|shadow|tree|uninit|none, coverage=edge|none, "
                             "compares=on|off, allowlist=FILE, denylist=FILE"};
  register_callback(name, PLUGIN_INFO, nullptr, &info);
  for (int i = 0; i < plugin->argc; i++)
    if (!read_argument(plugin->argv[i].key, plugin->argv[i].value ? plugin->argv[i].value : ""))
      return 1;
  // What reaches the link-time optimiser was compiled without the plugin, and stays plain.
  if (strcmp(lang_hooks.name, "GNU GIMPLE") == 0) return 0;
  if (!flags_fit() || !read_afl_lists()) return 1;
  set_flags();
  place(name, new EarlyPass, "asan");
  place(name, new EarlyPass, "asan0");
  place(name, new StackPass, "sanopt");
  place(name, new RemarksPass, "final");
  register_callback(name, PLUGIN_PRAGMAS, on_pragmas, nullptr);
  register_callback(name, PLUGIN_OVERRIDE_GATE, on_gate, nullptr);
  register_callback(name, PLUGIN_ALL_IPA_PASSES_END, on_ipa_end, nullptr);
  register_callback(name, PLUGIN_FINISH_UNIT, on_unit_end, nullptr);
  register_tree_roots(name);
  return 0;
}
