// An allocator that takes the place of the C library's, to link into a program or a library.
#include <stddef.h>
#include <string.h>

static _Alignas(16) char arena[16 << 20];
static size_t used;

void *malloc(size_t size) {
  if (size > sizeof arena / 2 || used > sizeof arena / 4) return NULL;
  size_t *block = (size_t *)(arena + used);
  used += 16 + (size + 15) / 16 * 16;
  *block = size;
  return block + 2;
}

void free(void *block) { (void)block; }

void *calloc(size_t count, size_t size) { return malloc(count * size); }

void *realloc(void *block, size_t size) {
  void *fresh = malloc(size);
  size_t old = block ? ((size_t *)block)[-2] : 0;
  return fresh && block ? memcpy(fresh, block, old < size ? old : size) : fresh;
}
