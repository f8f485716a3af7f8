/* The signed 32-bit distances by which instructions name code and data. Each counts from the end of
 * its instruction. `at` is the address of those four bytes, which need not be aligned. */
#ifndef RETTOKEN_ARCH_X86_64_DISPLACEMENT_H
#define RETTOKEN_ARCH_X86_64_DISPLACEMENT_H

#include <stdbool.h>
#include <stdint.h>

/* The size of a jump or a call that has such a displacement, and the offset of that within it. */
enum { NEAR_JUMP_BYTES = 5, NEAR_JUMP_DISPLACEMENT = 1 };
enum { NEAR_JUMP_OPCODE = 0xe9 };

static inline int32_t displacement_at(uintptr_t at) {
  int32_t distance;
  __builtin_memcpy(&distance, (const void *)at, sizeof distance);
  return distance;
}

/* Where the jump leads whose opcode, or the last byte of it, is at `jump`. */
static inline uintptr_t near_jump_target(const uint8_t *jump) {
  uintptr_t at = (uintptr_t)jump;
  return at + NEAR_JUMP_BYTES + displacement_at(at + NEAR_JUMP_DISPLACEMENT);
}

/* Returns false, and changes nothing, if the sum does not fit. */
static inline bool displacement_add(uintptr_t at, int64_t change) {
  int32_t sum;
  if (__builtin_add_overflow(displacement_at(at), change, &sum)) return false;
  __builtin_memcpy((void *)at, &sum, sizeof sum);
  return true;
}

#endif
