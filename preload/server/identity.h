/* The places in memory that hold the main thread's id: its descriptor, and the locks that it holds
 * at the snapshot. A child has another id, and glibc would not let it release those locks. */
#ifndef RETTOKEN_SERVER_IDENTITY_H
#define RETTOKEN_SERVER_IDENTITY_H

/* Finds the places that hold this id. Call at the snapshot. */
void identity_survey(int thread_id);

/* Call in a child, and again when its memory has been put back. */
void identity_adopt(int thread_id);

#endif
