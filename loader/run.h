/* `rettoken run`: execute a program with the runtime preloaded. */
#ifndef RETTOKEN_LOADER_RUN_H
#define RETTOKEN_LOADER_RUN_H

#include <stdbool.h>

/* `words` are those after "run", up to a null pointer. Returns only after printing the help. */
int run_command(char **words);

/* Whether the words start with `rettoken run`. */
bool run_is_command(char *const *words);

/* Whether the options that follow "run" include one of the |-separated `flags`. */
bool run_has_flag(char *const *words, const char *flags);

/* Moves the options that follow "run" into RETTOKEN_OPTIONS, and returns the program's words. */
char **run_take_options(char **words);

/* The value for LD_PRELOAD: the runtime, and then the entries of `earlier`, which may be NULL. */
const char *run_preload_list(const char *earlier);

#endif
