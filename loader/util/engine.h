/* What the rest of the loader asks about fuzzing engines, without knowing their variables or
 * strings. `engines/` implements it. */
#ifndef RETTOKEN_LOADER_UTIL_ENGINE_H
#define RETTOKEN_LOADER_UTIL_ENGINE_H

#include <stdbool.h>

/* Whether a fuzzer started this process, to run the program under it. */
bool engine_is_attached(void);

/* Removes the variables that would make a child take itself for a fuzzer's target. */
void engine_detach(void);

/* The libraries that the user told the fuzzer to preload into the program, or NULL. */
const char *engine_preload(void);

/* Strings by which to recognise a program from the fuzzer's own compilers. The first marks its fork
 * server, and the second a persistent loop. */
const char *engine_server_marker(void);
const char *engine_loop_marker(void);

#endif
