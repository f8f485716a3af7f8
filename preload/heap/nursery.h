/* The growth of the small nursery.
 *
 *     | slots | tokens | slack: tokens | closed
 *                      ^ the mark      ^ the open end
 *
 * Opening memory takes a system call, so the nursery opens more than it needs. That slack holds
 * tokens, so a checked access to it is reported. */
#ifndef RETTOKEN_HEAP_NURSERY_H
#define RETTOKEN_HEAP_NURSERY_H

#include "base/window.h"

/* At least this many bytes after the last slot are poisoned and below the mark. */
enum { POISON_AHEAD = 256 };

/* The area's last page is kept for ending a string that runs through all the tokens before it. */
static inline uintptr_t nursery_end(void) { return window.area[AREA_SMALL].end - PAGE_BYTES; }

/* Moves the mark past a new slot, whose bytes from the old mark on are then zero. Returns false if
 * there is no memory. The caller holds the small lock. */
bool nursery_grow(uintptr_t slot, uintptr_t end);

/* At the snapshot: opens enough slack that a short run need not open any. */
void nursery_prepare_runs(void);

/* For a reset: makes slack again of an open page above the snapshot's mark. */
void nursery_renew_page(uintptr_t page);
/* Whether slack that a run has opened is still poisoned after a reset. */
bool nursery_slack_outlasts_reset(void);

#endif
