/* The 4 GB that hold the main thread's stack and the heap.
 *
 *   unmapped | stack | signal stack | small nursery | large nursery | arena |
 *                   ^ the marks
 *
 * A short run stays around the top of the stack and the start of the small nursery, which share one
 * page table. The marks lie in the stack's top page, which every run writes anyway. */
#ifndef RETTOKEN_BASE_WINDOW_H
#define RETTOKEN_BASE_WINDOW_H

#include "base/lock.h"

enum area { AREA_SMALL, AREA_LARGE, AREA_ARENA, AREA_COUNT };

/* An area is handed out from its start. Nothing at or above its mark has been written. */
struct window_marks {
  uintptr_t mark[AREA_COUNT];
  /* The heap's hottest variables, kept here to save a page. */
  uintptr_t small_next, last_redzone;
  struct lock small_lock, large_lock;
  struct large *large_blocks;
};

struct window {
  struct range stack; /* without the marks */
  struct range heap;  /* all areas */
  struct range area[AREA_COUNT];
  struct range signal_stack;
  struct window_marks *marks;
};
extern struct window window;

void window_init(void);

/* The end of the area's pages that may have been written, with one more for a stray write. */
static inline uintptr_t window_written_end(enum area area) {
  uintptr_t mark = window.marks->mark[area], start = window.area[area].start;
  return mark == start ? start
                       : lesser(align_up(mark, PAGE_BYTES) + PAGE_BYTES, window.area[area].end);
}

/* Takes zeroed memory from an area, or returns 0. The caller keeps other threads out of it. */
uintptr_t window_take(enum area area, size_t size, size_t alignment);

#endif
