/* The known bugs that a campaign runs past, which it collects in one file of its folder. */
#ifndef RETTOKEN_LOADER_COMMANDS_FUZZ_IGNORE_H
#define RETTOKEN_LOADER_COMMANDS_FUZZ_IGNORE_H

#include "util/arguments.h"

#define IGNORE_FILE "ignore.txt"

/* The text for that file: what it holds now, and the new lines of each source, which is a file or
 * the id of a bug from the campaign's last triage. NULL if that comes to nothing. */
const char *ignore_collect(const char *output, const struct arguments *sources);

#endif
