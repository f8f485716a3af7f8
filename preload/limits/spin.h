/* Finds the function in which a thread loops, by looking at the thread again and again.
 *
 * The first look marks the return addresses on its stack. The innermost frame that keeps its mark
 * has not returned since, so it holds the loop, however much of the time goes to its callees. That
 * frame's code may be made of several functions, by inlining. So the thread is also stepped through
 * it, and the loop's function is the innermost one that all those places lie in. */
#ifndef RETTOKEN_LIMITS_SPIN_H
#define RETTOKEN_LIMITS_SPIN_H

#include "report/stack.h"

#include <ucontext.h>

/* Takes a look at the calling thread, from a signal handler. Every call must be in one thread. At
 * some later moment that thread calls `when_sure`, in a signal handler too. */
void spin_look(ucontext_t *context, void (*when_sure)(void));

/* Whether spin_look has been called. */
bool spin_has_looked(void);

/* Ends the watch. The result starts at the function that loops. It symbolizes, on a stack of its
 * own. */
const struct stack *spin_stack(void);

#endif
