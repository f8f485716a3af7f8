// The program brings its own malloc family, which libc then uses too.
// expect: clean
// flags: -fno-builtin
// asan: fails, its strdup bypasses the replacement
#include "cases.h"
#include <string.h>

static _Alignas(16) char arena[1 << 22];
static size_t used;
void *malloc(size_t size) { return arena + (used += (size + 15) & -16) - ((size + 15) & -16); }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *old, size_t size) { return memmove(malloc(size), old ?: arena, size); }
void free(void *block) { CHECK(!block || (size_t)((char *)block - arena) <= used); }

int main(void) {
  free(strdup("text"));
  return fclose(fopen("/dev/null", "r"));
}
