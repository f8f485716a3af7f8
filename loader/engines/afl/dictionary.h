/* Reads the dictionaries of afl-fuzz's option -x, so that another fuzzer can be given their words.
 * A word is kept as the inside of a string in quotes, with \xNN for all but letters and digits. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_DICTIONARY_H
#define RETTOKEN_LOADER_ENGINES_AFL_DICTIONARY_H

#include "util/arguments.h"

/* Adds the words of FILE, of FILE@LEVEL, or of a folder with a file for each. Fails if that cannot
 * be read. */
void afl_dictionary_read(const char *argument, struct arguments *words);

/* The word of a line such as name@2="a\x00b", as a new string. NULL if the line has none, or is of
 * a higher level. */
char *afl_dictionary_word(const char *line, unsigned long level);

#endif
