// Writes just outside blocks from alloca and variable-length arrays.
// expect: dynamic-stack-buffer-overflow
// variants: 4
#include "cases.h"

int main(int argc, char **argv) {
  char *block = __builtin_alloca(argc + 9), variable[argc * 8];
  if (argc == 1) hide(block)[10] = 0;    // BUG
  if (argc == 2) hide(block)[-1] = 0;    // BUG
  if (argc == 3) hide(variable)[24] = 0; // BUG
  if (argc == 4) hide(variable)[-1] = 0; // BUG
  return 0;
}
