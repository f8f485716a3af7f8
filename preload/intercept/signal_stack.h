/* The runtime's alternate signal stacks, on which it reports the overflow of a thread's own stack.
 *
 * The program does not see them: sigaltstack shows none, and a stack of its own takes their place.
 * But the kernel runs every handler with SA_ONSTACK there, where a plain build would have used the
 * thread's stack. So wherever such a handler could run, the signal stack is as large as that.
 * Each has pages that fault on both sides. */
#ifndef RETTOKEN_INTERCEPT_SIGNAL_STACK_H
#define RETTOKEN_INTERCEPT_SIGNAL_STACK_H

#include "base/sys.h"

/* Gives the main thread the small stack in the window, which costs a run the least. */
void signal_stack_init(void);

/* Call before the program installs a handler with SA_ONSTACK. */
void signal_stack_make_roomy(void);
/* Call before it starts a thread, which could install one for all. */
void signal_stack_expect_threads(void);

/* For the other threads, once this_thread.stack is known. */
void signal_stack_begin_thread(void);
void signal_stack_end_thread(void);

/* The calling thread's; empty if it has none. The program's own may be in use instead. */
struct range signal_stack_range(void);

#endif
