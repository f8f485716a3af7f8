/* The fake stack finds uses of a variable after its function has returned. In mode shadow a
 * function may ask for its frame here, rather than take it from the stack. After the return the
 * frame stays poisoned until its turn comes again. */
#ifndef RETTOKEN_POISON_FAKE_STACK_H
#define RETTOKEN_POISON_FAKE_STACK_H

#include "base/sys.h"

/* The start of the fake frame that holds `address`, or 0. */
uintptr_t fake_stack_frame_holding(uintptr_t address);

/* Visits the frames in use, of all threads. No other thread may be running. */
void fake_stack_for_each_taken(void (*visit)(struct range));

/* At a thread's end. */
void fake_stack_release(void);

#endif
