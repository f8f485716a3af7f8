/* The program's demand for memory: the bytes that it has asked for and not given back, in blocks
 * and in mappings. It says when a memory limit is worth a look. The small nursery is left out, so a
 * short run pays nothing for the count. */
#ifndef RETTOKEN_HEAP_DEMAND_H
#define RETTOKEN_HEAP_DEMAND_H

#include "base/sys.h"

struct demand_watcher {
  size_t floor, step;
  /* Called in the request that takes the demand past the floor, and again with each step more. */
  void (*on_growth)(size_t size);
  /* Called before a step or more is given back at once. */
  void (*on_release)(size_t size);
};

/* Starts the count. Neither function is called under a lock of the heap's. */
void demand_watch(const struct demand_watcher *watcher);
extern bool demand_is_watched;

/* If set, it is called for a request that reaches malloc_limit_mb. If it returns, the
 * request is served as any other. */
extern void (*demand_on_oversize)(size_t size);

void demand_note_request(size_t size);
void demand_note_release(size_t size);
/* The same for the arena's small slots, which each thread adds up for a while. */
void demand_note_slot(size_t size, bool taken);
void demand_end_thread(void);

/* Adds to the memory that the heap keeps: that of small slots, in use or not, and the pages of
 * freed large blocks. */
void demand_note_kept(intptr_t change);
/* How much of that is not in use. */
size_t demand_idle_bytes(void);

#endif
