// Misaligned loads of 2 to 16 bytes cross the end or the start of a block by one byte.
// expect: heap-buffer-overflow
// variants: 12
// not-in: shadow
// asan: fails, it trusts the type's alignment
#include "cases.h"

typedef char Vector __attribute__((vector_size(16), aligned(1)));
int main(int argc, char **argv) {
  int width = 2 << (argc - 1) % 4, size = argc <= 4 ? 32 : 29;
  char *at = hide(calloc(1, size)) + (argc <= 8 ? size - width + 1 : -1);
  if (width == 2) (void)*(volatile short *)at;           // BUG
  if (width == 4) (void)*(volatile int *)at;             // BUG
  if (width == 8) (void)*(volatile long *)at;            // BUG
  if (width == 16) *(volatile Vector *)at = (Vector){0}; // BUG
  return 0;
}
