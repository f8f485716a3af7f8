/* Carries out the options of `rettoken run`. Other commands need them too, since the command that
 * they are given may start with `rettoken run`. */
#ifndef RETTOKEN_LOADER_TARGET_RUN_OPTIONS_H
#define RETTOKEN_LOADER_TARGET_RUN_OPTIONS_H

#include <stdbool.h>

#define CONFIRM_UNDER_FUZZER                                                                       \
  "--confirm is for one input, not for a fuzzer; leave it out, and `rettoken triage` confirms "    \
  "the campaign's suspects"

/* Whether a command line starts with `rettoken run`. */
bool run_is_command(char *const *words);

/* Whether the options that follow "run" include one of the |-separated `flags`. */
bool run_has_flag(char *const *words, const char *flags);

/* Whether the word is --KEY or --KEY=VALUE, for one of its options. */
bool run_knows_option(const char *word);

/* Takes one option off the words, and returns it as one word. Fails on a mistake in its form. */
const char *run_next_option(char ***words);

/* If such a word sets a key of RETTOKEN_OPTIONS, moves it there. */
void run_take_key(const char *option);

/* Moves the options that follow "run" into RETTOKEN_OPTIONS, and returns the program's words. */
char **run_take_options(char **words);

/* Does what the option --socket=`value` does, unless `value` is NULL. Returns the socket that is
 * then in force, or NULL. */
const char *run_take_socket(const char *value);
/* The same for --files. Returns whether changes to files are to be discarded. */
bool run_take_files(const char *value);

/* The value for LD_PRELOAD: the runtime, and then the entries of `earlier`, which may be NULL. */
const char *run_preload_list(const char *earlier);

/* Whether the options that were taken include --confirm. */
bool run_wants_confirm(void);

#endif
