#include "emit.h"

namespace rettoken {
namespace {

std::set<std::string> stubs;
std::map<std::string, tree> functions;
std::set<tree> function_decls;
tree function_list; // keeps the declarations from the garbage collector

bool intel_dialect() { return ix86_asm_dialect == ASM_INTEL; }

tree string_of(const char *text) { return build_string(static_cast<int>(strlen(text)) + 1, text); }

tree operand(const char *constraint, tree value) {
  return build_tree_list(build_tree_list(NULL_TREE, string_of(constraint)), value);
}

} // namespace

std::string format(const char *pattern, ...) {
  va_list arguments;
  va_start(arguments, pattern);
  char *text = nullptr;
  if (vasprintf(&text, pattern, arguments) < 0) xmalloc_failed(strlen(pattern));
  va_end(arguments);
  std::string result = text;
  free(text);
  return result;
}

Asm &Asm::line(const std::string &text) {
  // GCC prints register operands without their prefix in the Intel dialect.
  if (intel_dialect() && !att_forced_) text_ += ".att_syntax noprefix\n\t";
  att_forced_ = intel_dialect();
  text_ += text + "\n\t";
  return *this;
}

Asm &Asm::portable_line(const std::string &text) {
  if (att_forced_) text_ += ".intel_syntax noprefix\n\t";
  att_forced_ = false;
  text_ += text + "\n\t";
  return *this;
}

Asm &Asm::scratch(const char *constraint, tree type) {
  vec_safe_push(outputs_, operand(constraint, make_ssa_name(type)));
  return *this;
}

Asm &Asm::input(const char *constraint, tree value) {
  vec_safe_push(inputs_, operand(constraint, value));
  return *this;
}

Asm &Asm::clobber(const char *what) {
  vec_safe_push(clobbers_, build_tree_list(NULL_TREE, string_of(what)));
  return *this;
}

gasm *Asm::build(location_t where) {
  if (att_forced_) portable_line("");
  text_.resize(text_.size() - 2);
  gasm *statement = gimple_build_asm_vec(text_.c_str(), inputs_, outputs_, clobbers_, nullptr);
  gimple_asm_set_volatile(statement, true);
  gimple_set_location(statement, where);
  suppress_warning(statement);
  for (unsigned i = 0; i < gimple_asm_noutputs(statement); i++)
    SSA_NAME_DEF_STMT(TREE_VALUE(gimple_asm_output_op(statement, i))) = statement;
  return statement;
}

gasm *Asm::build_check(const char *stub, const char *byte, long description, location_t where) {
  need_stub(stub);
  line("je .Lrettoken_cold%=\n.Lrettoken_back%=:");
  line(".subsection 1\n.Lrettoken_cold%=:").line("mov %%r11, -16(%%rsp)");
  if (byte)
    portable_line(format("lea {%s, %%%%r11|r11, %s}", byte, byte));
  else
    line("lea (%%rsp), %%r11");
  line(format("call %s", stub)).line(".byte 0xe9; .long .Lrettoken_back%= - . - 4");
  line(format(".byte 0xa9; .long %ld", description)).line(".subsection 0");
  gasm *check = build(where);
  gimple_asm_set_inline(check, true);
  return check;
}

void write_assembly(const std::string &text) {
  if (intel_dialect()) fputs("\t.att_syntax\n", asm_out_file);
  fputs(text.c_str(), asm_out_file);
  if (intel_dialect()) fputs("\t.intel_syntax noprefix\n", asm_out_file);
}

std::string section_for(function *fn, const char *name, const char *flags) {
  tree group = DECL_COMDAT_GROUP(fn->decl);
  // strip damages a program with a nobits section that is not loaded.
  const char *type = strchr(flags, 'a') ? "@nobits" : "@progbits";
  if (!group) return format("\t.pushsection %s,\"%s\",%s\n", name, flags, type);
  return format("\t.pushsection %s,\"%sG\",%s,%s,comdat\n", name, flags, type,
                targetm.strip_name_encoding(IDENTIFIER_POINTER(group)));
}

std::string string_directive(const char *text) {
  std::string result = "\t.string \"";
  for (; *text; text++) {
    bool plain = ISPRINT(*text) && *text != '"' && *text != '\\';
    result += plain ? std::string(1, *text) : format("\\%03o", static_cast<unsigned char>(*text));
  }
  return result + "\"\n";
}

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

gcall *runtime_call(const char *name, const std::vector<tree> &arguments, location_t where) {
  std::string symbol = std::string("__rettoken_") + name;
  need_stub(symbol);
  auto_vec<tree> values, types;
  for (tree argument : arguments) {
    values.safe_push(argument);
    types.safe_push(POINTER_TYPE_P(TREE_TYPE(argument)) ? ptr_type_node : TREE_TYPE(argument));
  }
  tree type =
      build_function_type_array(void_type_node, static_cast<int>(types.length()), types.address());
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

} // namespace rettoken
