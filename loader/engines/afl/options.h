/* Reads afl-fuzz's options as its getopt does, so that -c X, -cX and -Dc X all mean the same. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_OPTIONS_H
#define RETTOKEN_LOADER_ENGINES_AFL_OPTIONS_H

#include <stdbool.h>

/* Starts zeroed, but for `words`. */
struct afl_reader {
  const char *const *words; /* those not yet read, up to a null pointer; may be NULL */
  const char *letters;      /* the rest of a word such as -DZ */
};

struct afl_option {
  char letter;
  bool valued;       /* it takes a value */
  const char *value; /* "" for a flag; NULL if its value is missing */
};

/* Returns false at "--" or at the first word that is no option, and leaves `words` there. */
bool afl_option_next(struct afl_reader *reader, struct afl_option *option);

/* The value of an option on afl-fuzz's command line: the last one given, or else NULL. */
const char *afl_option_value(const char *const *words, char letter);

#endif
