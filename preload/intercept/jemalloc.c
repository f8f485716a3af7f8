/* jemalloc's own functions for blocks. A program that links jemalloc mixes them with malloc and
 * free, so they must work on the runtime's heap. Flags that choose an arena or a cache are ignored.
 * mallctl and the statistics are left to the program's jemalloc, which then holds no blocks. */
#include "intercept/allocation.h"
#include "pools/pools.h"

#include <jemalloc/jemalloc.h>
#include <string.h>

static size_t alignment_in(int flags) {
  enum { LOGARITHM_MASK = 0x3f };
  return flags & LOGARITHM_MASK ? (size_t)1 << (flags & LOGARITHM_MASK) : 0;
}

IN_CALLER void *allocate(size_t size, int flags) {
  struct request request = {size, alignment_in(flags), FAMILY_MALLOC, flags & MALLOCX_ZERO,
                            STACK_ID_OF_CALLER()};
  void *block = allocate_for_program(&request);
  if (!block && !options.allocator_may_return_null) report_no_memory(size);
  return block;
}

IN_CALLER struct block live_block(const char *function, const void *pointer) {
  struct block block;
  if (heap_block_at(pointer, &block) && block.family != FAMILY_FREED) return block;
  report_not_owned(function, pointer);
  return (struct block){.start = (uintptr_t)pointer};
}

/* jemalloc has one family of functions, so these take a block from operator new too. */
IN_CALLER void release_any(void *pointer) {
  struct block block;
  if (heap_block_at(pointer, &block) && block.family != FAMILY_FREED)
    heap_change_family(pointer, FAMILY_MALLOC, 0);
  release(pointer, FAMILY_MALLOC, SIZE_UNKNOWN, 0);
}

REPLACE(void *, mallocx, size_t size, int flags) { return allocate(size, flags); }

REPLACE(void *, rallocx, void *old, size_t size, int flags) {
  struct block block = live_block("rallocx", old);
  void *moved = allocate(size, flags);
  if (!moved) return NULL;
  pools_release(block.start, block.size);
  memcpy(moved, old, lesser(size, block.size));
  release_any(old);
  return moved;
}

/* A block is never resized in place, which the result tells the caller. */
REPLACE(size_t, xallocx, void *pointer, size_t size, size_t extra, int flags) {
  (void)size, (void)extra, (void)flags;
  return live_block("xallocx", pointer).size;
}

REPLACE(size_t, sallocx, const void *pointer, int flags) {
  (void)flags;
  return live_block("sallocx", pointer).size;
}

/* Sizes are not rounded up. 0 means that no block is so large. */
REPLACE(size_t, nallocx, size_t size, int flags) {
  (void)flags;
  return size <= PTRDIFF_MAX ? size : 0;
}

REPLACE(void, dallocx, void *pointer, int flags) {
  (void)flags;
  release_any(pointer);
}

REPLACE(void, sdallocx, void *pointer, size_t size, int flags) {
  (void)size, (void)flags;
  release_any(pointer);
}
