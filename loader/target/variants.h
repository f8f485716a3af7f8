/* The further builds of a program that `rettoken run --variant` names. */
#ifndef RETTOKEN_LOADER_TARGET_VARIANTS_H
#define RETTOKEN_LOADER_TARGET_VARIANTS_H

/* Takes one MODE=PATH. */
void variants_add(const char *argument);

/* Fails unless all are builds of `program` in the modes that were given. */
void variants_check(const char *program);

/* The same, and then tells the runtime of them. */
void variants_announce(const char *program);

#endif
