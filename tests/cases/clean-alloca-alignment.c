// Blocks from alloca and variable-length arrays are aligned as under ASan, and evenly spaced.
// expect: clean
#include "cases.h"

OPAQUE static void check_spacing(int size) {
  char *first = hide(__builtin_alloca(size)), *second = hide(__builtin_alloca(size));
  CHECK(hide(__builtin_alloca(size)) - second == second - first);
}

int main(int argc, char **argv) {
  for (int size = argc; size < 70; size++) {
    char variable[size], *block = __builtin_alloca(size);
    _Alignas(128) char aligned[size];
    CHECK((size_t)hide(variable) % 32 == 0 && (size_t)hide(block) % 32 == 0);
    CHECK((size_t)hide(aligned) % 128 == 0);
    check_spacing(size);
    fill(variable, size), fill(block, size), fill(aligned, size);
  }
  return 0;
}
