/* The fork server: the process that the fuzzer started. It runs the program up to the snapshot, and
 * from then on only makes children, which run the inputs. docs/design.md has a diagram of them. */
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
