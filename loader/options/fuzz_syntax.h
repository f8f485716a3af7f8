/* The options of `rettoken fuzz`. */
#ifndef RETTOKEN_LOADER_OPTIONS_FUZZ_SYNTAX_H
#define RETTOKEN_LOADER_OPTIONS_FUZZ_SYNTAX_H

#include "options/syntax.h"

enum {
  FUZZ_SEEDS,
  FUZZ_OUTPUT,
  FUZZ_JOBS,
  FUZZ_DURATION,
  FUZZ_NAME,
  FUZZ_SOCKET,
  FUZZ_FILES,
  FUZZ_ENGINE,
  FUZZ_CMPLOG,
  FUZZ_MEMORY_LIMIT,
  FUZZ_LEAKS,
  /* These are read as options of `rettoken run`. Their rows are for the help. */
  FUZZ_IGNORE,
  FUZZ_LIBRARY,
};

extern const struct syntax fuzz_syntax;

#endif
