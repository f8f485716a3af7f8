// Builds asm statements and writes assembly text, in either of GCC's dialects. For this folder
// only.
#ifndef RETTOKEN_PLUGIN_ARCH_ASM_H
#define RETTOKEN_PLUGIN_ARCH_ASM_H

#include "gcc-plugin/base/format.h"

namespace rettoken {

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
  // An input that arrives in the register of the scratch operand `output`.
  Asm &tied_input(unsigned output, tree value);
  Asm &clobber(const char *what);
  gasm *build(location_t where);
  // Builds the statement as an inline check, as rettoken-abi.h draws it. The lines so far are the
  // comparison; if that sets the zero flag, the cold path calls `stub`. `byte` is the memory
  // operand whose address the stub gets, such as "%0", or null. `description` is the ABI's
  // `access`.
  gasm *build_check(const char *stub, const char *byte, long description, location_t where);
  // The second half of that, for a check whose lines so far end in a jump to .Lrettoken_cold%=. The
  // cold path begins with `first`.
  gasm *build_cold_path(const std::vector<std::string> &first, const char *stub, const char *byte,
                        const std::string &description, location_t where);

private:
  std::string text_;
  bool att_forced_ = false;
  vec<tree, va_gc> *outputs_ = nullptr, *inputs_ = nullptr, *clobbers_ = nullptr;
};

// Writes AT&T assembly to the unit's output, outside any function.
void write_assembly(const std::string &text);
// The directive that opens the section `name` for zeros that belong to `fn`. If the linker drops
// this copy of an inline function, it drops them too.
std::string section_for(function *fn, const char *name, const char *flags);
// A .string directive.
std::string string_directive(const char *text);

} // namespace rettoken

#endif
