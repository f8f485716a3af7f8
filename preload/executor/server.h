/* The fork server. It knows nothing of poison.
 *
 * server    The process that the fuzzer started. It runs the program up to the snapshot, and from
 *           then on only makes children.
 * snapshot  The place in the program where every run begins.
 * runner    A child that runs input after input and answers the fuzzer itself: by resetting, or in
 *           the program's persistent loop.
 * proxy  A sleeping child whose pid the fuzzer is given for a runner's runs. A timeout
 *           kills it, and the server then ends whichever process has the run: runner or audit.
 */
#ifndef RETTOKEN_EXECUTOR_SERVER_H
#define RETTOKEN_EXECUTOR_SERVER_H

#include <stdbool.h>
#include <stdint.h>

/* Call when the runtime is ready; later calls do nothing. Under a fuzzer the snapshot is taken now
 * or at the program's first touch of its input, and only children go on from there. */
void server_start(char **argv);

/* Call from the runtime's fork handlers: after the program's have prepared, and before they run in
 * the child. The child may become the server, and then the second returns only in its children. */
void server_note_fork_begins(void);
void server_note_fork_child(void);

/* Call before the program reads a wall clock. Returns the nanoseconds to take off the reading. */
int64_t server_note_clock(void);

#endif
