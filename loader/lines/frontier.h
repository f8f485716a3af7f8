/* Finds the branches behind which most unreached code lies. Such a branch was reached, but one of
 * its ways never taken. *Behind* that way are the unreached lines that it leads to through nothing
 * but unreached code, direct calls included. */
#ifndef RETTOKEN_LOADER_LINES_FRONTIER_H
#define RETTOKEN_LOADER_LINES_FRONTIER_H

#include "lines/graph.h"

struct closed_way {
  struct mention branch;
  const struct source_line *first; /* of the lines behind it */
  size_t lines;                    /* leaving out those behind an earlier way in the list */
  struct node *start;
};

/* Up to `most` of them, the greatest first. Call it once, after the last run. */
struct buffer frontier_find(struct graph *graph, size_t most);

#endif
