#include "arch/x86_64/comparison_site.h"

#include "arch/x86_64/bytes.h"
#include "arch/x86_64/displacement.h"

enum { TEST_EAX = 0xa9, CALL = 0xe8 };

/* The first byte from `at` on that could begin a thunk's head, or `end`. */
static uintptr_t find_opcode(uintptr_t at, uintptr_t end) {
  for (; at + BYTES_AT_ONCE <= end; at += BYTES_AT_ONCE) {
    unsigned found = bytes_equal_to((const uint8_t *)at, TEST_EAX);
    if (found) return at + __builtin_ctz(found);
  }
  while (at < end && *(const uint8_t *)at != TEST_EAX) at++;
  return at;
}

/* A site and the head of its thunk point at each other, which other bytes do not by chance. So no
 * table of sites is needed, and none keeps a linker from dropping unused functions. */
uintptr_t comparison_site_next(struct range code, uintptr_t *cursor) {
  uintptr_t end = code.end - NEAR_JUMP_BYTES;
  while ((*cursor = find_opcode(*cursor, end)) < end) {
    const uint8_t *head = (const uint8_t *)(*cursor)++;
    const uint8_t *site = (const uint8_t *)near_jump_target(head);
    if (range_covers(code, (uintptr_t)site, NEAR_JUMP_BYTES) &&
        (*site == TEST_EAX || *site == CALL) &&
        near_jump_target(site) == (uintptr_t)head + NEAR_JUMP_BYTES)
      return (uintptr_t)site;
  }
  return 0;
}

void comparison_site_switch(uintptr_t site, bool on) {
  __atomic_store_n((uint8_t *)site, on ? CALL : TEST_EAX, __ATOMIC_RELAXED);
}
