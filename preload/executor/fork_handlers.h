/* Lets libraries prepare for a fork and recover from it, as pthread_atfork promises them.
 *
 * A process that has threads or fork handlers makes one real fork. Its child becomes the server,
 * within the first of the child handlers, which is the runtime's. So the server has a single
 * thread, every lock is as the prepare handlers left it, and the program's child handlers are the
 * first thing that it goes on with. The parent only waits. */
#ifndef RETTOKEN_EXECUTOR_FORK_HANDLERS_H
#define RETTOKEN_EXECUTOR_FORK_HANDLERS_H

/* Calls `function`, and then any child handlers. It may return in another process. */
void fork_handlers_run_after(void (*function)(void));

#endif
