/* The coverage as text: a line for each file, the closed branches, and the totals. */
#ifndef RETTOKEN_LOADER_COMMANDS_COVER_SUMMARY_H
#define RETTOKEN_LOADER_COMMANDS_COVER_SUMMARY_H

#include "lines/source.h"

#include <stdio.h>

struct share {
  size_t reached, all;
};
struct share share_of_lines(const struct source_file *file);
struct share share_of_functions(const struct source_file *file);

/* The source must be sorted. `ways` holds the closed_way of frontier.h. */
void summary_print(FILE *out, const struct source *source, const struct buffer *ways,
                   size_t inputs);

#endif
