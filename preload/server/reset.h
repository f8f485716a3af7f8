/* The reset executor: input after input in one child, which is put back between them.
 *
 * A runner gives up, simply by ending, at anything that it cannot undo and at any crash. Up to then
 * it has done nothing that shows, so the server can repeat the run in a fork. */
#ifndef RETTOKEN_SERVER_RESET_H
#define RETTOKEN_SERVER_RESET_H

/* In the server, at the snapshot; `resume` has been filled by __builtin_setjmp. Returns NULL, or
 * why the program cannot be reset. */
const char *reset_prepare(void **resume);

/* Makes a new child a resetting runner. */
void reset_begin(void);

/* Ends the current run with a wait status, and jumps to `resume` for the next. */
void reset_finish(int status) __attribute__((noreturn));

#endif
