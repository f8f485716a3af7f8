// Frees pointers that no allocation returned.
// expect: bad-free
// variants: 6
// asan: fails, it faults on the literal
#include "cases.h"

static char global[64];
int main(int argc, char **argv) {
  char local[64], *block = calloc(1, argc == 5 ? 1 << 22 : 256);
  if (argc == 1) free(hide(local));                  // BUG
  if (argc == 2) free(hide(global));                 // BUG
  if (argc == 3) free(hide("a literal"));            // BUG
  if (argc == 4) free(hide(block) + 64);             // BUG
  if (argc == 5) free(hide(block) + 4096);           // BUG
  if (argc == 6) hide(realloc(hide(block) + 1, 10)); // BUG
  return !hide(block);
}
