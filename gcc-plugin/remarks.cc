// GCC writes a remark `# LINE "FILE" 1` before each inline assembler statement, and does not escape
// the name. The assembler then chokes on a quote in it, in files that have no `asm` of their own.
#include "plugin.h"

namespace rettoken {

// Debug information is not affected: it takes its lines from the instruction, not from here.
void drop_unsafe_remarks() {
  for (rtx_insn *insn = get_insns(); insn; insn = NEXT_INSN(insn)) {
    rtx statement = NONJUMP_INSN_P(insn) ? extract_asm_operands(PATTERN(insn)) : NULL_RTX;
    if (!statement) continue;
    const char *file = LOCATION_FILE(ASM_OPERANDS_SOURCE_LOCATION(statement));
    if (file && strpbrk(file, "\"\\\n")) ASM_OPERANDS_SOURCE_LOCATION(statement) = UNKNOWN_LOCATION;
  }
}

} // namespace rettoken
