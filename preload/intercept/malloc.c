/* The malloc family, with glibc's conventions. */
#include "intercept/allocation.h"
#include "intercept/check.h"
#include "pools/pools.h"

#include <errno.h>
#include <string.h>

__attribute__((cold)) static void *fail(size_t size) {
  if (!options.allocator_may_return_null) report_no_memory(size);
  errno = ENOMEM;
  return NULL;
}

IN_CALLER void *allocate(size_t size, size_t alignment, bool zeroed) {
  struct request request = {size, alignment, FAMILY_MALLOC, zeroed, STACK_ID_OF_CALLER()};
  return allocate_for_program(&request) ?: fail(size);
}

static size_t product(size_t count, size_t size) {
  size_t total;
  return __builtin_mul_overflow(count, size, &total) ? SIZE_MAX : total;
}

/* The block always moves, so that every old pointer to it is caught. */
IN_CALLER void *reallocate(void *old, size_t size) {
  if (!old) return allocate(size, 0, false);
  struct block block;
  struct claim claim = {FAMILY_MALLOC, SIZE_UNKNOWN, 0, STACK_ID_OF_CALLER()};
  void *moved = NULL;
  if (size && heap_block_at(old, &block) && block.family != FAMILY_FREED) {
    moved = allocate_for_program(&(struct request){size, 0, FAMILY_MALLOC, false, claim.stack_id});
    if (!moved) return fail(size);
    pools_release(block.start, block.size);
  }
  if (UNLIKELY(hooks_in_use)) hooks_note_free(old);
  if (moved) {
    size_t kept = lesser(size, block.size);
    if (LIKELY(kept < HUGE_BLOCK))
      memcpy(moved, old, kept);
    else
      heap_move_sparsely(moved, old, kept);
  }
  enum free_error error = heap_free(old, &claim);
  if (LIKELY(!error)) return moved;
  release_failed(error, old, &claim);
  return moved || !size ? moved : allocate(size, 0, false);
}

/* glibc rounds an alignment up to a power of two. */
IN_CALLER void *allocate_aligned(size_t alignment, size_t size) {
  if (alignment > SIZE_MAX / 2 + 1) {
    errno = EINVAL;
    return NULL;
  }
  return allocate(size, alignment > 1 ? 1UL << (64 - __builtin_clzl(alignment - 1)) : 0, false);
}

REPLACE(void *, malloc, size_t size) { return allocate(size, 0, false); }
REPLACE(void *, calloc, size_t count, size_t size) {
  return allocate(product(count, size), 0, true);
}
REPLACE(void *, realloc, void *old, size_t size) { return reallocate(old, size); }
REPLACE(void *, memalign, size_t alignment, size_t size) {
  return allocate_aligned(alignment, size);
}
REPLACE(void *, aligned_alloc, size_t alignment, size_t size) {
  return allocate_aligned(alignment, size);
}
REPLACE(void *, valloc, size_t size) { return allocate(size, PAGE_BYTES, false); }
REPLACE(void *, pvalloc, size_t size) {
  return allocate(greater(size, align_up(size ?: 1, PAGE_BYTES)), PAGE_BYTES, false);
}

REPLACE(int, posix_memalign, void **result, size_t alignment, size_t size) {
  if (alignment < sizeof(void *) || (alignment & (alignment - 1))) return EINVAL;
  check_write(result, sizeof *result);
  int error = errno;
  void *block = allocate(size, alignment, false);
  errno = error;
  if (block) *result = block;
  return block ? 0 : ENOMEM;
}

REPLACE(void, free, void *pointer) { release(pointer, FAMILY_MALLOC, SIZE_UNKNOWN, 0); }
REPLACE(void, cfree, void *pointer) { release(pointer, FAMILY_MALLOC, SIZE_UNKNOWN, 0); }

REPLACE(size_t, malloc_usable_size, void *pointer) {
  struct block block;
  if (!pointer) return 0;
  if (heap_block_at(pointer, &block) && block.family != FAMILY_FREED) return block.size;
  report_not_owned("malloc_usable_size", pointer);
  return 0;
}

/* Does nothing. Locking all memory would commit the whole 4 GB window, or fail because of its
 * size. */
REPLACE(int, mlockall, int flags) {
  (void)flags;
  return 0;
}
