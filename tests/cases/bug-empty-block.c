// Reads the first byte of a block of size zero.
// expect: heap-buffer-overflow
// asan: fails, it allocates one byte
#include "cases.h"

int main(void) {
  return *(volatile char *)hide(malloc(0)) & 0; // BUG
}
