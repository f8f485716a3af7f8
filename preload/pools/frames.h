/* A function may return with a pool in its frame still poisoned. Those tokens then lie in the way
 * of later frames, and even of a new call of the same function.
 *
 * So poisoning a variable also flags the redzone after it, which is cleared with the frame and laid
 * anew by the next. Poison with no flagged redzone after it is stale. */
#ifndef RETTOKEN_POOLS_FRAMES_H
#define RETTOKEN_POOLS_FRAMES_H

#include "base/sys.h"

/* The end of the stack that holds `address`, or 0 if none does. */
uintptr_t frames_stack_end(uintptr_t address);

/* Call before poisoning from `start` on. False if that is not in a variable with redzones. */
bool frames_flag(uintptr_t start, uintptr_t stack_end);

/* If this byte's poison is stale, clears it and returns true. */
bool frames_clear_if_stale(uintptr_t byte, uintptr_t stack_end);

#endif
