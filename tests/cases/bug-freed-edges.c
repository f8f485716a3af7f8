// Touches the first, a middle and the last byte of freed blocks of many sizes.
// expect: heap-use-after-free
// variants: 18
#include "cases.h"

int main(int argc, char **argv) {
  static const size_t sizes[] = {100, 4097, 20000, 70001, (1 << 20) + 5, 40 << 20};
  size_t size = sizes[(argc - 1) / 3];
  char *block = malloc(size);
  free(hide(block));
  hide(block)[(size - 1) * (argc % 3) / 2] = 0; // BUG
  return 0;
}
