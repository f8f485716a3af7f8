// Globals and string literals. GCC pads them and lists them in a constructor, as it does for ASan;
// this file points that constructor at our runtime, and adds the common symbols that GCC skips.
#include "gcc-plugin/arch/x86_64/sections.h"
#include "gcc-plugin/base/settings.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/redzones/redzones.h"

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

// GCC's other calls of ASan are removed. AFL++ takes a program that names __asan_init for one with
// ASan, and its exit statuses 23 and 86 for crashes.
void redirect_asan_calls(function *fn) {
  edit_statements(fn, [&](gimple_stmt_iterator &at) {
    gimple *statement = gsi_stmt(at);
    if (calls(statement, BUILT_IN_ASAN_REGISTER_GLOBALS)) {
      tree array = gimple_call_arg(statement, 0), count = gimple_call_arg(statement, 1);
      insert_before(statement, runtime_call("globals", {array, count}, UNKNOWN_LOCATION));
      return false;
    }
    // When a library is unloaded, its poison must be taken out of a shadow or a tree. Tokens vanish
    // with the library's memory, so elsewhere the destructor is dropped: it would cost each run
    // page faults.
    if (calls(statement, BUILT_IN_ASAN_UNREGISTER_GLOBALS)) {
      if (flag_shlib && mode_keeps_map(settings.mode))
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

// A check takes the address of the variable that it checks, which changes how GCC optimises the
// functions that it compiles later. Treating every static array and structure as address-taken, in
// every mode, gives all modes the same edges.
void expose_static_aggregates() {
  varpool_node *node;
  FOR_EACH_VARIABLE(node) {
    if (AGGREGATE_TYPE_P(TREE_TYPE(node->decl)) && !DECL_HARD_REGISTER(node->decl))
      TREE_ADDRESSABLE(node->decl) = 1;
  }
}

// Makes room for a redzone after each common symbol: see RETTOKEN_COMMON_GROWTH.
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

void finish_common_symbols() {
  for (const Common &common : commons) write_common_symbol(common.symbol.c_str(), common.size);
}

} // namespace rettoken
