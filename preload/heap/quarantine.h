/* The queue that keeps the arena's freed small slots poisoned, up to quarantine_size_mb of them.
 * The oldest go back to the arena, still poisoned until they are used again. */
#ifndef RETTOKEN_HEAP_QUARANTINE_H
#define RETTOKEN_HEAP_QUARANTINE_H

#include "base/sys.h"

void quarantine_init(void);
void quarantine_put(uintptr_t slot, size_t size);
void quarantine_empty(void);
size_t quarantine_bytes(void);
/* Keeps what was freed since the last call, and of the rest only about so many bytes. */
void quarantine_keep_recent(size_t older_bytes);

/* From now on the queue's own records do not lie among the small slots, where an overflow that is
 * let go could reach them. */
void quarantine_keep_apart(void);

/* Around a fork. */
void quarantine_lock(void);
void quarantine_unlock(void);

#endif
