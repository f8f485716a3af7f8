#include "gcc-plugin/arch/x86_64/asm.h"

#include "gcc-plugin/base/statements.h"

namespace rettoken {
namespace {

bool intel_dialect() { return ix86_asm_dialect == ASM_INTEL; }

tree string_of(const char *text) { return build_string(static_cast<int>(strlen(text)) + 1, text); }

tree operand(const char *constraint, tree value) {
  return build_tree_list(build_tree_list(NULL_TREE, string_of(constraint)), value);
}

} // namespace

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

Asm &Asm::tied_input(unsigned output, tree value) {
  return input(std::to_string(output).c_str(), value);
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
  line("je .Lrettoken_cold%=");
  return build_cold_path({}, stub, byte, std::to_string(description), where);
}

gasm *Asm::build_cold_path(const std::vector<std::string> &first, const char *stub,
                           const char *byte, const std::string &description, location_t where) {
  need_stub(stub);
  line(".Lrettoken_back%=:\n\t.subsection 1\n.Lrettoken_cold%=:");
  for (const std::string &text : first) portable_line(text);
  line("mov %%r11, -16(%%rsp)");
  if (byte)
    portable_line(format("lea {%s, %%%%r11|r11, %s}", byte, byte));
  else
    line("lea (%%rsp), %%r11");
  line(format("call %s", stub)).line(".byte 0xe9; .long .Lrettoken_back%= - . - 4");
  line(".byte 0xa9; .long " + description).line(".subsection 0");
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

} // namespace rettoken
