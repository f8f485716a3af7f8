/* The 4 GB that hold the main thread's stack and the heap.
 *
 *   unmapped | stack | gap | small nursery ... | large nursery ... | arena ... |
 *                   ^ the marks
 *
 * Each area of the heap is open from its start as far as it is needed. The rest is closed: any
 * access faults. The system calls that open memory bypass the executor's rules, so a reset closes
 * it again by itself, in pages_restore.
 *
 * A short run stays around the top of the stack and the start of the small nursery, which share one
 * page table. The marks lie in the stack's top page, which every run writes anyway. */
#ifndef RETTOKEN_BASE_WINDOW_H
#define RETTOKEN_BASE_WINDOW_H

#include "base/lock.h"

enum area { AREA_SMALL, AREA_LARGE, AREA_ARENA, AREA_COUNT };

/* An area is handed out from its start. Its mark is the high-water mark: nothing at or above it has
 * been handed out. */
struct window_marks {
  uintptr_t mark[AREA_COUNT];
  /* The heap's most written variables. In any other page they would cost each run a fault. */
  uintptr_t small_next, last_redzone;
  struct lock small_lock, large_lock;
  struct large *large_blocks;
};

struct window {
  struct range stack; /* without the marks */
  struct range heap;  /* all areas */
  struct range area[AREA_COUNT];
  /* Where each area's closed part starts, under the same lock as its mark. A reset relies on these,
   * so they are not among the marks, which a stray write from the stack can hit. */
  uintptr_t open_end[AREA_COUNT];
  struct range signal_stack; /* of the main thread; it lies in the runtime's zone */
  struct window_marks *marks;
};
extern struct window window;

void window_init(void);

static inline bool window_has_open(enum area area, uintptr_t address) {
  return range_has((struct range){window.area[area].start, window.open_end[area]}, address);
}

/* The end of the open part of the heap that holds `address`, or 0 if none does. */
static inline uintptr_t window_open_until(uintptr_t address) {
  for (int area = 0; area < AREA_COUNT; area++)
    if (window_has_open(area, address)) return window.open_end[area];
  return 0;
}

/* Opens an area at least up to the page boundary `end`. Returns false if there is no memory. */
bool window_open(enum area area, uintptr_t end);

/* Takes zeroed memory from an area, or returns 0. The caller keeps other threads out of it. */
uintptr_t window_take(enum area area, size_t size, size_t alignment);

#endif
