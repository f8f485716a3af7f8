// fickle FILE: has three bugs, chosen by the first byte, but only while the file "armed" exists.
// So a test decides whether they reproduce. With -DLIBRARY it is a library that -DCALLER calls.
// -DPADDED moves all code, so that an offset in another build belongs to another function.
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

#define APART __attribute__((noipa))

void obey(int letter);

#ifndef CALLER
#ifdef PADDED
APART void padding() { __asm__ volatile(".fill 4096, 1, 0x90"); }
#endif

namespace shelf {
static inline __attribute__((always_inline)) void poke(volatile char *block, int at) {
  block[at] = 0; // overflow
}

template <class T> APART void fill(T size) { poke(static_cast<char *>(malloc(size)), size); }
} // namespace shelf

static volatile char *volatile nowhere;

APART void obey(int letter) {
  if (access("armed", F_OK) != 0) return;
  if (letter == 'A') shelf::fill(8L);
  if (letter == 'B') *nowhere = 0; // null
  if (letter == 'C') abort();      // abort
  __asm__ volatile("");
}
#endif

#ifndef LIBRARY
int main(int, char **argv) {
  FILE *input = fopen(argv[1], "rb");
  obey(input ? fgetc(input) : 0);
  return 0;
}
#endif
