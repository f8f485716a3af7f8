/* What happens when every thread waits: the snapshot, the client's hanging up, a timeout, or the
 * end of the run. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_IDLE_H
#define RETTOKEN_EXECUTOR_SOCKETS_IDLE_H

/* `begin_run` is called where the program first waits for its client. */
void idle_start(void (*begin_run)(void));

/* In the home thread, when no thread can run. `activity` is from family_begin_looking. If it
 * returns, something may have changed. */
void idle_pass(unsigned activity);

/* Call when the program has accepted, read from or closed the client's connection. */
void idle_note_progress(void);

/* Call when the program exits of its own accord. */
void idle_before_exit(int status);

#endif
