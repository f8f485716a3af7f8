// Helpers for the passes: to walk over a function's GIMPLE statements, to insert new ones, and to
// call the runtime.
#ifndef RETTOKEN_PLUGIN_BASE_STATEMENTS_H
#define RETTOKEN_PLUGIN_BASE_STATEMENTS_H

#include "gcc-plugin/base/gcc.h"

namespace rettoken {

// A declaration of the external function `symbol` that is not a built-in, so that GCC can neither
// expand its calls in line nor rewrite them.
tree opaque_function(const char *symbol, tree type);
bool is_opaque_function(tree decl);

// A call of __rettoken_NAME, whose arguments are GIMPLE values.
gcall *runtime_call(const char *name, const std::vector<tree> &arguments, location_t where,
                    tree result_type = void_type_node);
// Objects reach the runtime only through stubs: see rettoken-abi.h. This asks for the stub `symbol`
// to be written out at the end of the unit.
void need_stub(const std::string &symbol);
const std::set<std::string> &needed_stubs();

// Keeps GCC's garbage collector from freeing the declarations that are made here.
void register_tree_roots(const char *plugin);

// The symbol of `decl` as the assembler sees it.
const char *symbol_of(tree decl);

// Calls visit(iterator) on each statement. The visitor may insert around it or replace it; to
// remove it, it returns false.
template <typename Visitor> void edit_statements(function *fn, Visitor visit) {
  basic_block block;
  FOR_EACH_BB_FN(block, fn)
  for (gimple_stmt_iterator at = gsi_start_bb(block); !gsi_end_p(at);) {
    if (visit(at)) {
      gsi_next(&at);
      continue;
    }
    gimple *removed = gsi_stmt(at);
    unlink_stmt_vdef(removed);
    gsi_remove(&at, true);
    release_defs(removed);
  }
}

// Calls visit(statement) on each statement.
template <typename Visitor> void for_each_statement(function *fn, Visitor visit) {
  edit_statements(fn, [&](gimple_stmt_iterator &at) {
    visit(gsi_stmt(at));
    return true;
  });
}

inline void insert_before(gimple *existing, gimple_seq added) {
  gimple_stmt_iterator at = gsi_for_stmt(existing);
  gsi_insert_seq_before(&at, added, GSI_SAME_STMT);
}

// Turns `expression` into a GIMPLE value, adding the statements that it takes to `sequence`.
tree value_of(tree expression, gimple_seq *sequence);

// The same for a pointer that byte_at is to take.
tree address_of_bytes(tree pointer, gimple_seq *sequence);
// `size` if `truth` holds, and otherwise 0. It takes no branch, which would be an edge.
tree product_with_truth(tree size, tree truth, gimple_seq *sequence);

// The memory reference ((char *)address)[offset], for an operand of an asm statement. It may alias
// anything, and draws no warning.
tree byte_at(tree address, HOST_WIDE_INT offset);

} // namespace rettoken

#endif
