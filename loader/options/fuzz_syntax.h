/* The options of `rettoken fuzz`. */
#ifndef RETTOKEN_LOADER_OPTIONS_FUZZ_SYNTAX_H
#define RETTOKEN_LOADER_OPTIONS_FUZZ_SYNTAX_H

#include "options/syntax.h"

enum { FUZZ_SEEDS, FUZZ_OUTPUT, FUZZ_JOBS, FUZZ_DURATION, FUZZ_NAME, FUZZ_SOCKET, FUZZ_FILES };

extern const struct syntax fuzz_syntax;

#endif
