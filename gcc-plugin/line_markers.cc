// GCC writes a line marker, `# LINE "FILE" 1`, before each asm statement, and does not escape the
// name. A quote in the name is then an error to the assembler. Our checks are asm statements, so
// that would break files which compile without the plugin. This drops the markers with such names.
#include "gcc-plugin/plugin.h"

namespace rettoken {

// Debug information is not affected: it takes its lines from the instruction, not from here.
void drop_unsafe_line_markers() {
  for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
    rtx statement = NONJUMP_INSN_P(insn) ? extract_asm_operands(PATTERN(insn)) : NULL_RTX;
    if (!statement) continue;
    const char *file = LOCATION_FILE(ASM_OPERANDS_SOURCE_LOCATION(statement));
    if (file && strpbrk(file, "\"\\\n")) ASM_OPERANDS_SOURCE_LOCATION(statement) = UNKNOWN_LOCATION;
  }
}

} // namespace rettoken
