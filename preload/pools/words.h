/* Turns the program's words into tokens and back, with their contents kept aside.
 *
 * Poison that starts inside a word displaces only that word's top byte, and the token that follows
 * holds the boundary. If an object's redzone follows instead, its boundary is lowered. With no
 * token after it, part of a word cannot be poisoned, and stays good. */
#ifndef RETTOKEN_POOLS_WORDS_H
#define RETTOKEN_POOLS_WORDS_H

#include "poison/poison.h"

static inline bool kind_is_manual(unsigned kind) {
  return kind == RETTOKEN_USER || kind == RETTOKEN_CONTAINER;
}

/* The memory must not be shared. On a stack, redzones keep their boundaries. */
void words_poison(uintptr_t start, uintptr_t end, unsigned kind);
/* The start is rounded down to a word, as in ASan. */
void words_unpoison(uintptr_t start, uintptr_t end);

/* Drops the records of a range's whole pages. It touches none of them. */
void words_forget(uintptr_t start, uintptr_t end);

/* Whether a poisoned byte was poisoned here. */
bool words_hold(uintptr_t byte);

#endif
