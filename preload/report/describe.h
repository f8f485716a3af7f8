/* Says what an address belongs to. */
#ifndef RETTOKEN_REPORT_DESCRIBE_H
#define RETTOKEN_REPORT_DESCRIBE_H

#include "heap/heap.h"
#include "poison/stack.h"

/* The kind of error that touching a poisoned byte is. `object` is what a stack token guards. */
const char *describe_error_kind(uintptr_t byte, const struct stack_object *object);

/* Prints the object at or next to `address`, if there is one. `object` may be NULL. */
void describe_address(uintptr_t address, const struct stack_object *object);

/* The same for a given block. */
void describe_block(uintptr_t address, const struct block *block);
/* Prints the start of such a line, up to the name of the object. */
void describe_position(uintptr_t address, uintptr_t start, size_t size);

/* Prints where the calling thread and those named so far were created, and their creators. */
void describe_threads(void);

/* Prints the words around `address`, marking the tokens. */
void describe_words(uintptr_t address);

#endif
