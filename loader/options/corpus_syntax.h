/* The options of `rettoken check` and `rettoken cover`. Both tables start with those that say how a
 * corpus is run. */
#ifndef RETTOKEN_LOADER_OPTIONS_CORPUS_SYNTAX_H
#define RETTOKEN_LOADER_OPTIONS_CORPUS_SYNTAX_H

#include "options/syntax.h"

enum {
  CORPUS_JOBS,
  CORPUS_TIMEOUT,
  CORPUS_MEMORY_LIMIT,
  CORPUS_IGNORE,
  CORPUS_FILE,
  CORPUS_EXTENSION,
  CORPUS_SOCKET,
  CORPUS_FILES,
  CORPUS_OPTIONS,
};
enum { CHECK_JSON = CORPUS_OPTIONS, CHECK_SARIF, CHECK_OUTPUT, CHECK_LEAKS, CHECK_BASELINE };
enum { COVER_LCOV = CORPUS_OPTIONS, COVER_HTML, COVER_BRANCHES, COVER_SOURCE };

extern const struct syntax check_syntax, cover_syntax;

#endif
