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

/* The address that a shadow byte speaks of, or 0 if `address` cannot be one. */
uintptr_t shadow_subject(uintptr_t address);

/* Maps the shadow of what is in use now. Ends the process if it cannot. */
void shadow_start(void);

/* Whether the shadow byte at `address` was missing though its subject is there, and is no more. */
bool shadow_mend_fault(uintptr_t address);

/* The frame that GCC has laid out around `address` for a function, looking no lower than `lowest`.
 * 0 matches any function. */
bool shadow_frame_at(uintptr_t address, uintptr_t lowest, uintptr_t function,
                     struct stack_object *object);

/* Poisons the redzones that GCC has left around an alloca block, and notes whose they are. */
void shadow_guard_alloca(uintptr_t block, size_t size, uintptr_t return_address);
/* The block with a redzone at `address`, in a function that returns there; 0 matches any. */
bool shadow_alloca_at(uintptr_t address, uintptr_t lowest, uintptr_t return_address,
                      struct stack_object *object);

/* Reads the next of a frame's variables; `cursor` starts as the object's description. */
struct shadow_variable {
  size_t offset, size, line;
  const char *name;
  int name_length;
};
bool shadow_next_variable(const char **cursor, struct shadow_variable *variable);

#endif
