// Over-aligned, empty, huge and same-slot locals keep their alignment and leave nothing behind.
// expect: clean
#include "cases.h"
#include <stdarg.h>
#include <stdint.h>

OPAQUE static void aligned(int size) {
  _Alignas(32) char a[5];
  _Alignas(256) char b[33];
  char empty[0], none[size - 7], *c = __builtin_alloca_with_align(size, 64 * 8);
  CHECK((uintptr_t)hide(a) % 32 + (uintptr_t)hide(b) % 256 + (uintptr_t)hide(c) % 64 == 0);
  fill(a, sizeof a), fill(b, sizeof b), fill(c, size), hide(empty), hide(none);
}
OPAQUE static void alternating(int rounds) {
  while (rounds--) {
    if (rounds % 2) {
      char small[3];
      fill(small, sizeof small);
    } else {
      char large[9001];
      fill(large, sizeof large);
    }
    fill((char[7]){0}, 7);
  }
}
// The prologue spills every argument register, whatever an earlier function left in it.
OPAQUE static void spill(int count, ...) {
  va_list list;
  va_start(list, count);
  for (int i = 0; i < 176; i++) (void)((volatile char *)list->reg_save_area)[i];
  va_end(list);
}
static void nothing(void) {}

int main(void) {
  aligned(7), sweep(), alternating(4), sweep();
  for (int shift = 0; shift < 40; shift++) {
    char padding[shift * 8 + 1];
    hide(padding), nest(0, nothing), spill(0, 1.0), sweep();
  }
  return 0;
}
