/* Puts private memory back as it was at the snapshot.
 *
 * The server copies the pages that it has written. A runner finds those that it has written itself
 * in /proc/self/pagemap: they are no longer shared with the server. It looks again only after a
 * run that took a page fault, since the first write to any other page takes one.
 *
 * The window's closed parts count as writable memory here, since a run may open them. A reset
 * closes them again, except that it may leave some of the small nursery open as slack. */
#ifndef RETTOKEN_EXECUTOR_MEMORY_PAGES_H
#define RETTOKEN_EXECUTOR_MEMORY_PAGES_H

#include "base/proc_maps.h"

/* In the server, at the snapshot. Returns NULL, or why it cannot be done. */
const char *pages_snapshot(void);

/* In a new runner, which keeps the descriptor. */
void pages_begin(int pagemap);

/* The mapping that holds `address` in a fork of the snapshot, or NULL. */
const struct mapping *pages_mapping_at(uintptr_t address);

/* Says that the pages of a tracked range were dropped, after which they would pass for unwritten.
 */
void pages_note_dropped(struct range range);

/* `faulted` tells whether the run took a page fault. Returns the number of pages that were put
 * back, or -1 if the runner cannot go on. Must not run on a stack of the program's, and comes
 * after the run's changes of protection have been undone. A run that `was_cut` short may
 * have been opening a part of the window, which is then neither noted nor poisoned. */
long pages_restore(bool faulted, bool was_cut);

/* How many pages the runner is known to have written, in any run. */
size_t pages_listed(void);

/* How many of those earlier runs have left in parts of the window that are closed now. */
size_t pages_left_over(void);

#endif
