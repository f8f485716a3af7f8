/* Tries AFL's installed programs, for `rettoken doctor`. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_TOOLS_H
#define RETTOKEN_LOADER_ENGINES_AFL_TOOLS_H

#include <stdbool.h>

/* The version of the afl-fuzz at that path, or NULL if it is not that of AFL++. */
const char *afl_version(const char *fuzzer);

/* Whether afl-showmap sees a clean run of the program on `good`, and a crash on `bad`. */
bool afl_showmap_tells_apart(const char *showmap, const char *program, const char *good,
                             const char *bad);

#endif
