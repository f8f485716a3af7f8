/* Tells from a harness's command line whether libFuzzer is wanted. base/process.h declares
 * libfuzzer_is_asked_for. */
#ifndef RETTOKEN_ENGINES_LIBFUZZER_CHOICE_H
#define RETTOKEN_ENGINES_LIBFUZZER_CHOICE_H

#include <stdbool.h>

/* libFuzzer starts the program again for -jobs, perhaps with no flag left. Such a child has this
 * variable. */
#define LIBFUZZER_CHILD_VARIABLE "__RETTOKEN_LIBFUZZER"

/* Whether the word is -NAME=VALUE, for one of libFuzzer's flags. */
bool libfuzzer_is_flag(const char *word);

/* The same, for one of `names`, which are separated by |. */
bool libfuzzer_is_flag_among(const char *word, const char *names);

#endif
