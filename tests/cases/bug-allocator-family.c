// Writes one byte past a block from each function that allocates.
// expect: heap-buffer-overflow
// variants: 14
#define _GNU_SOURCE
#include "cases.h"
#include <malloc.h>
#include <string.h>

int main(int argc, char **argv) {
  char *block = NULL;
  size_t size = 21;
  switch (argc) {
  case 1: block = calloc(3, 7); break;
  case 2: block = realloc(malloc(5), size); break;
  case 3: block = realloc(malloc(22), size); break;
  case 4: block = reallocarray(NULL, 3, 7); break;
  case 5: block = aligned_alloc(64, size = 128); break;
  case 6: block = memalign(4096, size); break;
  case 7: CHECK(!posix_memalign((void **)&block, 32, size)); break;
  case 8: block = valloc(size); break;
  case 9: block = pvalloc(1), size = 4096; break;
  case 10: block = strdup("twenty characters ..."), size++; break;
  case 11: CHECK(asprintf(&block, "%20d", argc) == 20); break;
  case 12: block = malloc(size = 1 << 20); break;
  case 13: block = malloc(size = (64 << 20) + 3); break;
  case 14: block = realloc(malloc(1 << 20), size = (1 << 20) - 4099); break;
  }
  hide(block)[size - 1] = 0;
  hide(block)[size] = 0; // BUG
  return 0;
}
