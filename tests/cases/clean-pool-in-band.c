// A pool poisons idle slots in band; their neighbours and the unpoisoned slots stay usable.
// expect: clean
// asan: fails, the header is rettoken's
#include "cases.h"
#include <rettoken.h>

OPAQUE static void cycle(char *pool) {
  for (int size = 0; size <= 40; size++) {
    for (int start = 8; start < 16; start++) {
      fill(pool, 64);
      rettoken_poison(pool + start, size);
      for (int i = 0; i < 64; i++)
        if (i < start || i >= start + size) CHECK(hide(pool)[i] == 1);
      rettoken_unpoison(pool + start, size);
    }
  }
}
int main(void) {
  static char global[64];
  char local[64], *block = malloc(64);
  cycle(global), cycle(local), cycle(block);
  rettoken_poison(block, 64);
  free(block); // a pool may go while its slots are idle
  return 0;
}
