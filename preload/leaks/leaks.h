/* Leak detection: at exit or on request, the blocks that no root leads to are reported.
 *
 * root    Memory that the program can read without a pointer into the heap.
 * exempt  A block that is never reported, and counts as a root. Its stack trace has
 *         THREAD_EXEMPT set, or it has none.
 *
 * Where a root may be out of sight, the check is skipped rather than risk a false leak. */
#ifndef RETTOKEN_LEAKS_LEAKS_H
#define RETTOKEN_LEAKS_LEAKS_H

#include "base/sys.h"

/* These are for a process that has detect_leaks=1, or has yet to read its options. */

/* Call on the first stack, before libc has registered the destructors with atexit. */
void leaks_init(void);

/* The program has mapped this memory. What is still mapped there at a check is a root. */
void leaks_note_mapping(uintptr_t start, size_t size);

/* The calling thread is ending; its result waits in its descriptor for pthread_join. */
void leaks_note_thread_end(void);

#endif
