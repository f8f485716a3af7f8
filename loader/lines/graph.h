/* The program's code as line-tables.h describes it: a graph of nodes for each *routine*, which is a
 * function as the compiler wrote it out, with others inlined. */
#ifndef RETTOKEN_LOADER_LINES_GRAPH_H
#define RETTOKEN_LOADER_LINES_GRAPH_H

#include "lines/source.h"

/* That a node holds a line. */
struct mention {
  struct source_line *line;
  struct source_function *function; /* NULL if the compiler made it */
};

struct successor {
  unsigned index; /* in the routine's nodes */
  bool by_throw;
};

struct node {
  struct routine *routine;
  struct node *dominator; /* NULL for the entry */
  uint64_t callee_id;     /* 0 unless it ends in a direct call */
  struct routine *callee; /* NULL unless that has a table */
  struct successor *successors;
  struct mention *mentions;
  unsigned successor_count, mention_count;
  bool has_counter;

  run_stamp reached;
  run_stamp passed;         /* a node that it dominates was reached, so it ran to its end */
  struct node *next_waiter; /* see reach.c */
  size_t search;            /* the last search that came by */
};

struct routine {
  uint64_t id;
  size_t count; /* of nodes: the entry, the others, and last the return */
  bool has_callers;

  run_stamp awaited; /* `waiters` holds for that run */
  struct node *waiters;
  struct node nodes[];
};

/* Starts zeroed, but for `source.root`. */
struct graph {
  struct source source;
  struct buffer routines; /* of pointers */
  size_t searches;
};

static inline struct node *node_successor(const struct node *node, unsigned index) {
  return &node->routine->nodes[node->successors[index].index];
}

/* Points each call at its callee. Call it after adding routines. */
void graph_link(struct graph *graph);

void graph_free(struct graph *graph);

#endif
