/* ASan's manual poisoning, done with tokens. It promises to keep the memory's contents, so what a
 * token displaces is kept aside, and put back when the word is unpoisoned or freed, or when a
 * function without checks is about to touch it.
 *
 * Threads may work on different words at once. All of it keeps errno. */
#ifndef RETTOKEN_POOLS_POOLS_H
#define RETTOKEN_POOLS_POOLS_H

#include "poison/poison.h"

/* Whether anything has been poisoned this way. */
extern bool pools_in_use;

/* Hears of an object file, by its unit flags. Tokens can stand in for contents only if every
 * instrumented function without checks asks for those contents. */
void pools_add_unit(unsigned flags);
/* Whether that is so. If not, pools_poison does nothing. */
bool pools_can_poison(void);

/* `kind` is RETTOKEN_USER or RETTOKEN_CONTAINER. Redzones in the range stay as they are. Memory
 * that is shared or read-only is passed over. */
void pools_poison(uintptr_t start, uintptr_t end, unsigned kind);
void pools_unpoison(uintptr_t start, uintptr_t end);

/* Unpoisons the words of a range, for a function without checks. */
void pools_reveal(uintptr_t start, size_t size);

/* Call before memory is moved, unmapped or given another protection. It unpoisons the range. */
void pools_release(uintptr_t start, size_t size);
/* Call for a new mapping, whose addresses may have held poison. It touches no memory there. */
void pools_note_mapping(uintptr_t start, size_t size, bool shared);
bool pools_is_shared(uintptr_t address);

/* The first byte of a range that the program has poisoned, but that has no token yet; or 0. */
uintptr_t pools_find_deferred(uintptr_t start, size_t size);

/* Whether this poisoned byte is one of a pool's. */
bool pools_hold(uintptr_t byte);
/* If it is that of a pool whose frame is gone, clears it and returns true. */
bool pools_clear_if_stale(uintptr_t byte);

void pools_after_fork(void);

#endif
