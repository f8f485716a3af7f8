// A check may not be dropped because the same address passed one before a free.
// expect: heap-use-after-free
// variants: 3
#include "cases.h"

OPAQUE static void release(void *block) { free(block); }
int main(int argc, char **argv) {
  volatile int *cell = (int *)hide(malloc(sizeof *cell));
  *cell = 1;
  if (argc == 1) free((void *)cell);
  if (argc == 2) release((void *)cell);
  for (int i = 0; i < 3; i++) {
    *cell = i; // BUG
    if (argc == 3 && i == 1) release((void *)cell);
  }
  return 0;
}
