/* Says what an address belongs to. */
#ifndef RETTOKEN_REPORT_DESCRIBE_H
#define RETTOKEN_REPORT_DESCRIBE_H

#include "poison/stack.h"

/* The kind of error that touching a poisoned byte is. `object` is what a stack token guards. */
const char *describe_error_kind(uintptr_t byte, const struct stack_object *object);

/* Prints the object at or next to `address`, if there is one. `object` may be NULL. */
void describe_address(uintptr_t address, const struct stack_object *object);

/* Prints the words around `address`, marking the tokens. */
void describe_words(uintptr_t address);

#endif
