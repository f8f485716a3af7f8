#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

std::set<std::string> stubs;
std::map<std::string, tree> functions;
std::set<tree> function_decls;
tree function_list; // keeps the declarations from the garbage collector

} // namespace

tree opaque_function(const char *symbol, tree type) {
  tree &decl = functions[symbol];
  if (!decl) {
    decl = build_fn_decl(symbol, type);
    SET_DECL_ASSEMBLER_NAME(decl, get_identifier(symbol));
    DECL_IGNORED_P(decl) = 1;
    // As a leaf it needs no abnormal edge in a function that calls setjmp.
    DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("leaf"), NULL_TREE, NULL_TREE);
    function_list = tree_cons(NULL_TREE, decl, function_list);
    function_decls.insert(decl);
  }
  return decl;
}

bool is_opaque_function(tree decl) { return function_decls.count(decl) != 0; }

gcall *runtime_call(const char *name, const std::vector<tree> &arguments, location_t where,
                    tree result_type) {
  std::string symbol = std::string("__rettoken_") + name;
  need_stub(symbol);
  auto_vec<tree> values, types;
  for (tree argument : arguments) {
    values.safe_push(argument);
    types.safe_push(POINTER_TYPE_P(TREE_TYPE(argument)) ? ptr_type_node : TREE_TYPE(argument));
  }
  tree type =
      build_function_type_array(result_type, static_cast<int>(types.length()), types.address());
  tree decl = opaque_function(symbol.c_str(), type);
  DECL_VISIBILITY(decl) = VISIBILITY_HIDDEN;
  DECL_VISIBILITY_SPECIFIED(decl) = 1;
  gcall *call = gimple_build_call_vec(decl, values);
  gimple_set_location(call, where);
  suppress_warning(call);
  return call;
}

void need_stub(const std::string &symbol) { stubs.insert(symbol); }
const std::set<std::string> &needed_stubs() { return stubs; }

void register_tree_roots(const char *plugin) {
  static ggc_root_tab roots[] = {
      {&function_list, 1, sizeof(void *), gt_ggc_mx_tree_node, gt_pch_nx_tree_node},
      LAST_GGC_ROOT_TAB};
  register_callback(plugin, PLUGIN_REGISTER_GGC_ROOTS, nullptr, roots);
}

const char *symbol_of(tree decl) {
  return targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)));
}

tree value_of(tree expression, gimple_seq *sequence) {
  gimple_seq steps = nullptr;
  tree value = force_gimple_operand(unshare_expr(expression), &steps, true, NULL_TREE);
  // The program's own use of these values gets any warning that is due.
  for (gimple_stmt_iterator at = gsi_start(steps); !gsi_end_p(at); gsi_next(&at))
    suppress_warning(gsi_stmt(at));
  gimple_seq_add_seq_without_update(sequence, steps);
  return value;
}

tree address_of_bytes(tree pointer, gimple_seq *sequence) {
  tree address = value_of(pointer, sequence);
  if (is_gimple_mem_ref_addr(address)) return address;
  tree copy = make_ssa_name(TREE_TYPE(address));
  gimple_seq_add_stmt(sequence, gimple_build_assign(copy, address));
  suppress_warning(SSA_NAME_DEF_STMT(copy));
  return copy;
}

tree product_with_truth(tree size, tree truth, gimple_seq *sequence) {
  return size_binop(MULT_EXPR, size, fold_convert(sizetype, value_of(truth, sequence)));
}

tree byte_at(tree address, HOST_WIDE_INT offset) {
  tree any_bytes = build_pointer_type_for_mode(char_type_node, ptr_mode, true);
  tree byte =
      build2(MEM_REF, char_type_node, unshare_expr(address), build_int_cst(any_bytes, offset));
  suppress_warning(byte);
  return byte;
}

} // namespace rettoken
