/* The places in memory that hold the main thread's id: its descriptor, and the locks that it holds
 * at the snapshot. A child has another id, and glibc would not let it release those locks. */
#ifndef RETTOKEN_EXECUTOR_MEMORY_THREAD_ID_H
#define RETTOKEN_EXECUTOR_MEMORY_THREAD_ID_H

/* Finds the places that hold this id. Call at the snapshot. */
void thread_id_find_copies(int thread_id);

/* Call in a child, and again when its memory has been put back. */
void thread_id_update_copies(int thread_id);

#endif
