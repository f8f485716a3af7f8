// Blocks from alloca and variable-length arrays are aligned as under AddressSanitizer.
// expect: clean
#include "cases.h"

int main(int argc, char **argv) {
  for (int size = argc; size < 70; size++) {
    char variable[size], *block = __builtin_alloca(size);
    _Alignas(128) char aligned[size];
    CHECK((size_t)hide(variable) % 32 == 0 && (size_t)hide(block) % 32 == 0);
    CHECK((size_t)hide(aligned) % 128 == 0);
    fill(variable, size), fill(block, size), fill(aligned, size);
  }
  return 0;
}
