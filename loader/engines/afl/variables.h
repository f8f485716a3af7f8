/* AFL's environment variables, and what its tools demand of the sanitizers' variables. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_VARIABLES_H
#define RETTOKEN_LOADER_ENGINES_AFL_VARIABLES_H

/* Makes every error end in a signal, at the least cost. AFL's tools search the sanitizers'
 * variables for these very strings, and refuse to start without them. */
void afl_set_sanitizer_options(void);

/* Calls `visit` for each such key=value pair that is missing from a variable that the user has set.
 */
void afl_each_missing_option(void (*visit)(const char *variable, const char *pair));

#endif
