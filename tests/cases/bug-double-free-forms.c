// Frees or resizes small, empty and large blocks that are already free.
// expect: double-free
// variants: 5
#include "cases.h"

int main(int argc, char **argv) {
  static const size_t sizes[] = {0, 5000, 8 << 20, 10, 10};
  char *block = malloc(sizes[argc - 1]);
  argc == 5 ? (void)hide(realloc(hide(block), 0)) : free(hide(block));
  for (int i = 0; i < 1000; i++) free(hide(malloc(10)));
  argc == 4 ? (void)hide(realloc(block, 20)) : free(block); // BUG
  return !hide("");
}
