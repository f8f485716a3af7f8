/* The flags of fuzzing builds, OSS-Fuzz's above all, that only Clang knows. */
#ifndef RETTOKEN_LOADER_WRAPPERS_CLANG_FLAGS_H
#define RETTOKEN_LOADER_WRAPPERS_CLANG_FLAGS_H

#include "util/arguments.h"

/* Adds the argument, or what stands for it with GCC, which may be nothing. */
void add_for_gcc(struct arguments *list, const char *argument);

#endif
