/* The shadow that GCC's own ASan instrumentation reads and writes: one byte for each word. 0 means
 * that the word is good, 1 to 7 that so many of its bytes are, and the rest name a kind of poison.
 *
 * It is mapped only for memory in use, a chunk at a time. */
#ifndef RETTOKEN_POISON_SHADOW_H
#define RETTOKEN_POISON_SHADOW_H

#include "poison/stack.h"

static inline int8_t *shadow_of(uintptr_t address) {
  return (int8_t *)((address >> 3) + RETTOKEN_SHADOW_OFFSET);
}

/* Maps the shadow of what is in use now. Ends the process if it cannot. */
void shadow_start(void);

/* Poisons the redzones that GCC has left around an alloca block, and notes whose they are. */
void shadow_guard_alloca(uintptr_t block, size_t size, uintptr_t return_address);

/* The parts of shadow_map that shadow_frames.c supplies; see struct poison_map. */
bool shadow_find_stack_object(const struct activation *activation, struct stack_object *object);
bool shadow_next_variable(const char **cursor, struct stack_variable *variable);

#endif
