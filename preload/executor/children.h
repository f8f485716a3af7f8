/* Making the server's children, and waiting for them. */
#ifndef RETTOKEN_EXECUTOR_CHILDREN_H
#define RETTOKEN_EXECUTOR_CHILDREN_H

/* Like fork, but the child is the same program to itself, and dies with its parent. It runs no fork
 * handlers; fork_handlers.h sees to those. */
int children_fork(void);

/* Call in a new child, to have it killed when `parent` ends. */
void children_tie_to(int parent);

/* Returns a child's wait status. */
int children_await(int child);

/* Ends this process in the way that a wait status tells. */
void children_end_like(int status) __attribute__((noreturn));

/* Waits for a child that serves in this process's place, and ends as that does. But the child may
 * end to hand the work back: then this executes another build if one is wanted, or else returns. */
void children_await_server(int child);

/* Calls a function on a stack of the server's own. The program may have stopped on a small one: a
 * coroutine's, or its signal stack. */
long children_call_on_server_stack(long (*function)(void *), void *argument);

#endif
