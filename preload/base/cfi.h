/* The part of DWARF call frame information that ordinary x86-64 functions use. */
#ifndef RETTOKEN_BASE_CFI_H
#define RETTOKEN_BASE_CFI_H

#include <stdint.h>

enum cfi_base { CFI_OUTERMOST, CFI_UNKNOWN, CFI_SP, CFI_BP };

/* The caller's stack pointer is base + frame_offset, with the return address just below it. */
struct cfi_rule {
  enum cfi_base base;
  uint64_t frame_offset;
  uint64_t saved_bp; /* how far below the caller's stack pointer; 0 if the register is unchanged */
};

struct cfi_rule cfi_rule_at(uintptr_t pc);

#endif
