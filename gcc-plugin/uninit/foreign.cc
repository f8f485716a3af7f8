// Code that was built without probes may read what a pointer leads to, so the runtime looks at that
// before the call. Only the linker knows which functions have probes: each unit defines a symbol
// for each of its own, and callers refer to it weakly.
#include "gcc-plugin/arch/x86_64/instructions.h"
#include "gcc-plugin/base/statements.h"
#include "gcc-plugin/uninit/probes.h"

#include <dlfcn.h>

namespace rettoken {
namespace {

const char marker_prefix[] = "__rettoken_probed.";

std::set<std::string> probed;

bool is_plain_symbol(const std::string &symbol) {
  return std::all_of(symbol.begin(), symbol.end(), [](char c) { return ISIDNUM(c) || c == '.'; });
}

// Asks the compiler's own C library, which is taken to be the one that the program will run on.
bool is_in_libc(const std::string &symbol) {
  static void *libm = dlopen("libm.so.6", RTLD_LAZY); // a search of it goes on to libc
  return libm && dlsym(libm, symbol.c_str());
}

// Whether the function is of the C++ library or a sanitizer's interface. These need no probe: their
// templates are compiled with probes, and the rest reads through the intercepted C library.
bool is_in_runtimes(const std::string &symbol) {
  for (const char *prefix : {"_ZS", "_ZNS", "_ZNKS", "_Zn", "_Zd", "__cxa_", "__dynamic_cast",
                             "_Unwind_", "__rettoken_", "__asan_", "__lsan_", "__sanitizer_"})
    if (startswith(symbol.c_str(), prefix)) return true;
  return false;
}

// Whether libc may read through this parameter unseen. The interceptors check its strings and
// buffers, which leaves pointers to constant structures, and the arguments of syscall.
bool libc_may_read(const std::string &symbol, tree parameter) {
  if (symbol == "syscall") return true;
  tree target = parameter && POINTER_TYPE_P(parameter) ? TREE_TYPE(parameter) : NULL_TREE;
  return target && TYPE_READONLY(target) && RECORD_OR_UNION_TYPE_P(target);
}

void probe_pointer(gcall *call, const std::string &marker, tree pointer) {
  gimple_seq steps = nullptr;
  tree address = make_ssa_name(ptr_type_node);
  gimple_seq_add_stmt(&steps, gimple_build_assign(address, NOP_EXPR, unshare_expr(pointer)));
  gimple_seq_add_stmt(&steps,
                      foreign_call_probe(byte_at(address, 0), marker, gimple_location(call)));
  insert_before(call, steps);
}

void probe_call(gcall *call) {
  tree callee = gimple_call_fndecl(call);
  if (!callee || !DECL_EXTERNAL(callee) || fndecl_built_in_p(callee) ||
      is_opaque_function(callee) || (gimple_call_flags(call) & ECF_RETURNS_TWICE))
    return;
  std::string symbol = symbol_of(callee);
  if (!is_plain_symbol(symbol) || is_in_runtimes(symbol)) return;
  bool in_libc = is_in_libc(symbol);
  tree parameters = TYPE_ARG_TYPES(TREE_TYPE(callee));
  for (unsigned i = 0; i < gimple_call_num_args(call); i++) {
    tree argument = gimple_call_arg(call, i), type = parameters ? TREE_VALUE(parameters) : nullptr;
    if (parameters) parameters = TREE_CHAIN(parameters);
    bool is_static = TREE_CODE(argument) == INTEGER_CST ||
                     (TREE_CODE(argument) == ADDR_EXPR && is_gimple_ip_invariant(argument));
    if (POINTER_TYPE_P(TREE_TYPE(argument)) && !is_static &&
        ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(TREE_TYPE(argument)))) &&
        (!in_libc || libc_may_read(symbol, type)))
      probe_pointer(call, marker_prefix + symbol, argument);
  }
}

} // namespace

void probe_foreign_calls(function *fn) {
  for_each_statement(fn, [](gimple *statement) {
    if (gcall *call = dyn_cast<gcall *>(statement)) probe_call(call);
  });
}

void note_probed_functions() {
  cgraph_node *node;
  FOR_EACH_DEFINED_FUNCTION(node) {
    if (TREE_PUBLIC(node->decl) && !DECL_EXTERNAL(node->decl) &&
        is_plain_symbol(symbol_of(node->decl)))
      probed.insert(marker_prefix + std::string(symbol_of(node->decl)));
  }
}

const std::set<std::string> &probed_function_markers() { return probed; }

} // namespace rettoken
