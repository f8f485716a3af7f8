// Globals and string literals. GCC pads them and lists them in a constructor, as it does for ASan;
// this file points that constructor at our runtime, and adds the common symbols that GCC skips.
#include "emit.h"
#include "plugin.h"

namespace rettoken {
namespace {

struct Common {
  std::string symbol;
  HOST_WIDE_INT size;
};
std::vector<Common> commons;

bool calls(gimple *statement, built_in_function code) {
  tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : NULL_TREE;
  return callee && fndecl_built_in_p(callee, code);
}

} // namespace

// No object may name __asan_init: AFL++ would take the exit statuses 23 and 86 for crashes.
void redirect_asan_calls(function *fn) {
  edit_statements(fn, [&](gimple_stmt_iterator &at) {
    gimple *statement = gsi_stmt(at);
    if (calls(statement, BUILT_IN_ASAN_REGISTER_GLOBALS)) {
      tree array = gimple_call_arg(statement, 0), count = gimple_call_arg(statement, 1);
      insert_before(statement, runtime_call("globals", {array, count}, UNKNOWN_LOCATION));
      return false;
    }
    // Tokens go with their mapping, and a destructor would cost each run its page faults.
    if (calls(statement, BUILT_IN_ASAN_UNREGISTER_GLOBALS)) {
      if (flag_shlib && (settings.mode == Mode::shadow || settings.mode == Mode::tree))
        insert_before(statement, runtime_call("globals_end", {gimple_call_arg(statement, 0)},
                                              UNKNOWN_LOCATION));
      else
        DECL_STATIC_DESTRUCTOR(fn->decl) = 0;
      return false;
    }
    return !calls(statement, BUILT_IN_ASAN_INIT) &&
           !calls(statement, BUILT_IN_ASAN_VERSION_MISMATCH_CHECK) &&
           !calls(statement, BUILT_IN_ASAN_BEFORE_DYNAMIC_INIT) &&
           !calls(statement, BUILT_IN_ASAN_AFTER_DYNAMIC_INIT);
  });
}

// A check takes the address of what it checks. Doing so for all, and in every mode, keeps the
// functions that are compiled later the same in every mode.
void expose_static_aggregates() {
  varpool_node *node;
  FOR_EACH_VARIABLE(node) {
    if (AGGREGATE_TYPE_P(TREE_TYPE(node->decl)) && !DECL_HARD_REGISTER(node->decl))
      TREE_ADDRESSABLE(node->decl) = 1;
  }
}

void grow_common_symbols() {
  if (!param_asan_globals) return;
  varpool_node *node;
  FOR_EACH_DEFINED_VARIABLE(node) {
    tree decl = node->decl, size = TYPE_SIZE_UNIT(TREE_TYPE(decl));
    bool initialised = DECL_INITIAL(decl) && DECL_INITIAL(decl) != error_mark_node;
    if (!DECL_COMMON(decl) || !TREE_PUBLIC(decl) || DECL_EXTERNAL(decl) || node->alias ||
        initialised || DECL_THREAD_LOCAL_P(decl) || DECL_SECTION_NAME(decl) || DECL_WEAK(decl) ||
        DECL_HARD_REGISTER(decl) || !size || !tree_fits_shwi_p(size))
      continue;
    commons.push_back({symbol_of(decl), tree_to_shwi(size)});
    HOST_WIDE_INT grown = tree_to_shwi(size) + RETTOKEN_COMMON_GROWTH;
    DECL_SIZE_UNIT(decl) = size_int(grown);
    DECL_SIZE(decl) = bitsize_int(grown * BITS_PER_UNIT);
    node->force_output = true;
  }
}

void write_common_symbols() {
  for (size_t i = 0; i < commons.size(); i++) {
    const char *symbol = commons[i].symbol.c_str();
    write_assembly(format("\t.pushsection rettoken_commons,\"awR\",@progbits\n\t.balign 8\n"
                          "\t.quad \"%s\", %ld, \"%s\"@SIZE, .Lrettoken_common%zu\n"
                          "\t.section .rodata\n.Lrettoken_common%zu:\n%s\t.popsection\n",
                          symbol, commons[i].size, symbol, i, i, string_directive(symbol).c_str()));
  }
}

} // namespace rettoken
