/* Tokens on stacks.
 *
 * A frame that is left by a jump, an exception, a thread's end or a vfork child's exec, or that
 * sits on an abandoned coroutine stack, never clears its tokens. The usual ways out are intercepted
 * and scrub the dead frames. What makes false reports impossible, though, is that no stack token is
 * reported before its frame has been shown to be live. */
#ifndef RETTOKEN_POISON_STACK_H
#define RETTOKEN_POISON_STACK_H

#include "poison/poison.h"

/* The protected frame or alloca block that an address lies in. */
struct stack_object {
  const struct rettoken_frame *frame; /* if the plugin has laid it out */
  uintptr_t start;                    /* of the frame, or of the block's usable bytes */
  size_t size;
  const char *description; /* if GCC has laid it out */
  uintptr_t function;      /* likewise */
  bool returned;           /* it is a fake frame whose call is over */
};

static inline const struct rettoken_variable *variables_of(const struct rettoken_frame *frame) {
  return (const struct rettoken_variable *)(frame + 1);
}

/* A variable of a frame, whoever has laid that out. */
struct stack_variable {
  size_t offset, size, line;
  const char *name;
  int name_length;
};

/* Reads the variables of an object that has a `frame` or a `description`. Ask for them in order
 * from 0, with the same `cursor`. Returns false after the last. */
bool stack_read_variable(const struct stack_object *object, size_t index, const char **cursor,
                         struct stack_variable *variable);

/* The part of a stack that one running call of a function occupies, with a poisoned word in it. */
struct activation {
  uintptr_t token; /* the address of that word */
  struct range extent;
  uintptr_t return_address, pc; /* 0 if unknown */
  bool found;
};

/* Finds the live object that a byte of stack poison guards. If there is none, the poison is stale,
 * and that word of it is cleared. */
bool stack_poison_is_live(uintptr_t byte, struct stack_object *object);

/* Clears the calling thread's stack of tokens from the caller's frame up to `live`. Does nothing if
 * either is on another stack. */
void stack_scrub_up_to(uintptr_t live);

/* Clears all of the calling thread's stack below the caller's frame. */
void stack_scrub_dead_part(void);

/* For a large variable of a fake frame: the first poisons it, and the second makes it usable. */
void stack_close_returned_variable(uintptr_t start, size_t size);
void stack_open_variable(uintptr_t start, size_t size);

/* Mode uninit: gives a new variable the fill, or its start if it is very large. */
void stack_fill(uintptr_t start, size_t size);

#endif
