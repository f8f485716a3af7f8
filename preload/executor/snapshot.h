/* Chooses where runs begin, and stops the program there. */
#ifndef RETTOKEN_EXECUTOR_SNAPSHOT_H
#define RETTOKEN_EXECUTOR_SNAPSHOT_H

/* Both take the snapshot once, by calling `serve`, which returns only in children. */
void snapshot_now(void (*serve)(const char *where), const char *where);

/* Lets the start-up run until its first system call that touches the input, or that a child could
 * not inherit. Takes the snapshot at once where the kernel cannot trap calls. */
void snapshot_later(void (*serve)(const char *where));

/* For socket=: lets it run until it first waits for a client. */
void snapshot_at_first_wait(void (*serve)(const char *where));

#endif
