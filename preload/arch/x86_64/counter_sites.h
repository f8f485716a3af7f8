/* Finds the instructions that count edges, by their shape:
 *
 *   adcb $0, counter(%rip)    80 15, displacement, 00
 */
#ifndef RETTOKEN_ARCH_X86_64_COUNTER_SITES_H
#define RETTOKEN_ARCH_X86_64_COUNTER_SITES_H

#include "common/range.h"

#include <string.h>

struct counter_site {
  uintptr_t pc, counter;
};

/* Finds the first in `code`. Other bytes may look like one, so the caller checks the counter. */
static inline bool counter_site_find(struct range code, struct counter_site *site) {
  enum { INSTRUCTION_BYTES = 7 };
  static const uint8_t opcode[] = {0x80, 0x15};
  if (code.end - code.start <= INSTRUCTION_BYTES) return false;
  const uint8_t *found = memmem((const void *)code.start, code.end - code.start - sizeof(int32_t),
                                opcode, sizeof opcode);
  if (!found) return false;
  int32_t displacement;
  memcpy(&displacement, found + sizeof opcode, sizeof displacement);
  site->pc = (uintptr_t)found;
  site->counter = site->pc + INSTRUCTION_BYTES + displacement;
  return true;
}

#endif
