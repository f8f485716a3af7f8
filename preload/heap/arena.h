/* The jemalloc arena, whose extents come from the window and, once that is full, from the kernel.
 * It starts on first use, so the forks of a program that stays in the nursery never carry it.
 * Large blocks must be given back zeroed, and so come zeroed. Small slots come as they were left.
 */
#ifndef RETTOKEN_HEAP_ARENA_H
#define RETTOKEN_HEAP_ARENA_H

#include "base/sys.h"

/* Both return 0 if there is no memory. */
uintptr_t arena_allocate(size_t size);
uintptr_t arena_allocate_large(size_t size);
void arena_free(uintptr_t memory, size_t size);
void arena_free_large(uintptr_t memory, size_t size);

/* Adds to the count of bytes in use. Its peak tells the fork server which heap limit a run needs.
 * Small slots are counted a whole extent at a time. */
void arena_note_use(intptr_t change);

/* Whether `address` is in an extent outside the window. */
bool arena_holds(uintptr_t address);
/* Those extents, one by one; all zero after the last. */
struct range arena_outside(size_t index);

void arena_before_fork(void);
void arena_after_fork(bool in_child);

#endif
