/* Works out which lines a run has reached. Most nodes have no counter, and follow from the others:
 *
 *   backwards   A node's dominators were reached, and ran to their ends.
 *   forwards    A run leaves a node unless it calls a routine that was entered and never returned,
 *               or the run's report stops there. If no successor is known to have been reached, and
 *               just one has no counter to deny it, then that one was.
 *   by a call   A routine that never returned was called from somewhere. If no reached node calls
 *               it, and just one does of those that no counter denies, then that one was reached.
 *               The same goes for the lines on the report's stack.
 */
#ifndef RETTOKEN_LOADER_LINES_REACH_H
#define RETTOKEN_LOADER_LINES_REACH_H

#include "lines/graph.h"

/* Starts zeroed, but for `graph`. It serves one run after another. */
struct reach {
  struct graph *graph;
  run_stamp run;
  bool cut_short;        /* by an error or a timeout */
  struct buffer reached; /* of pointers to nodes */
  size_t followed;       /* how many of those have been looked at */
  struct buffer stack;   /* of pointers to lines */
};

void reach_begin(struct reach *reach, bool cut_short);

/* Takes a node whose counter is not 0. */
void reach_add(struct reach *reach, struct node *node);

/* Takes a line of the stack at which the run ended. */
void reach_add_frame(struct reach *reach, struct source_line *line);

/* Adds the run to the tallies of the lines and functions that it has reached. */
void reach_end(struct reach *reach);

#endif
