/* The reset executor: input after input in one child, the runner, which is put back between them.
 *
 * Every run is run once. One that does what cannot be undone ends the runner with it, just as it
 * would end a forked child. */
#ifndef RETTOKEN_EXECUTOR_RESET_H
#define RETTOKEN_EXECUTOR_RESET_H

/* In the server, at the snapshot, with the program's signal mask. `resume` has been filled by
 * __builtin_setjmp. Returns NULL, or why the program cannot be reset. */
const char *reset_prepare(void **resume);

/* Makes a new child a resetting runner. */
void reset_begin(void);

/* Ends the current run with an exit code, and jumps to `resume` for the next if it can. */
void reset_end_run(int exit_code) __attribute__((noreturn));

/* Ends the run as a success, wherever a signal has interrupted it. If a system call is under way,
 * this returns, and the run ends with that call. */
void reset_cut_run(void);

#endif
