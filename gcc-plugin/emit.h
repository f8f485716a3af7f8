// Building blocks for what the passes insert: assembly statements and calls of the runtime.
#ifndef RETTOKEN_PLUGIN_EMIT_H
#define RETTOKEN_PLUGIN_EMIT_H

#include "gcc.h"

namespace rettoken {

std::string format(const char *pattern, ...) ATTRIBUTE_PRINTF_1;

// A volatile asm statement under construction.
class Asm {
public:
  // Adds a line in AT&T syntax, whatever the unit's dialect. Its operands must be registers.
  Asm &line(const std::string &text);
  // Adds a line that is written in both dialects, as {att|intel}.
  Asm &portable_line(const std::string &text);
  // Operands are numbered in order of addition, scratch registers first.
  Asm &scratch(const char *constraint, tree type);
  Asm &input(const char *constraint, tree value);
  Asm &clobber(const char *what);
  gasm *build(location_t where);
  // Ends it as a check of rettoken-abi.h, which goes to `stub` if the zero flag is set. `byte` is a
  // memory operand, such as "%0", or null.
  gasm *build_check(const char *stub, const char *byte, long description, location_t where);

private:
  std::string text_;
  bool att_forced_ = false;
  vec<tree, va_gc> *outputs_ = nullptr, *inputs_ = nullptr, *clobbers_ = nullptr;
};

// Writes AT&T assembly to the unit's output, outside any function.
void write_assembly(const std::string &text);
// Opens a section of zeros whose part goes when the linker drops this copy of an inline function.
std::string section_for(function *fn, const char *name, const char *flags);
// A .string directive.
std::string string_directive(const char *text);

// A declaration of the external function `symbol` that GCC knows nothing about.
tree opaque_function(const char *symbol, tree type);
bool is_opaque_function(tree decl);

// A call of __rettoken_NAME, which returns nothing. The arguments are GIMPLE values.
gcall *runtime_call(const char *name, const std::vector<tree> &arguments, location_t where);
// Makes this unit define the stub `symbol`.
void need_stub(const std::string &symbol);
const std::set<std::string> &needed_stubs();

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

} // namespace rettoken

#endif
