#include "lines/frontier.h"

#include <stdlib.h>
#include <string.h>

/* In the field `search`, for what lies behind a way that has been listed. */
#define CLAIMED SIZE_MAX

static void visit(struct node *node, size_t search, struct buffer *pending) {
  if (node->reached || node->search >= search) return;
  node->search = search;
  BUFFER_PUSH(pending, void *, node);
}

/* Counts the lines behind the way that are not claimed, and marks them with `search`. */
static void measure(struct closed_way *way, size_t search) {
  struct buffer pending = {0};
  way->lines = 0;
  way->first = NULL;
  visit(way->start, search, &pending);
  for (size_t next = 0; next < BUFFER_COUNT(&pending, void *); next++) {
    const struct node *node = *BUFFER_AT(&pending, struct node *, next);
    for (unsigned i = 0; i < node->mention_count; i++) {
      struct source_line *line = node->mentions[i].line;
      if (line->tally.inputs || line->search >= search) continue;
      line->search = search;
      if (!way->lines++) way->first = line;
    }
    if (node->callee) visit(node->callee->nodes, search, &pending);
    for (unsigned i = 0; i < node->successor_count; i++)
      if (!node->successors[i].by_throw) visit(node_successor(node, i), search, &pending);
  }
  buffer_free(&pending);
}

/* A branch is the last thing in its node, but may have lost its line. */
static const struct mention *branch_of(const struct node *node) {
  size_t ways = 0;
  for (unsigned i = 0; i < node->successor_count; i++) ways += !node->successors[i].by_throw;
  while (node && !node->mention_count) node = node->dominator;
  return node && ways > 1 ? &node->mentions[node->mention_count - 1] : NULL;
}

static void add_ways(struct graph *graph, const struct node *node, struct buffer *ways) {
  const struct mention *branch = node->reached ? branch_of(node) : NULL;
  for (unsigned i = 0; branch && i < node->successor_count; i++) {
    struct closed_way way = {.branch = *branch, .start = node_successor(node, i)};
    measure(&way, ++graph->searches);
    if (way.lines) buffer_add(ways, &way, sizeof way);
  }
}

/* The place settles a tie, so that the order in which modules were loaded does not matter. */
static bool is_greater(const struct closed_way *a, const struct closed_way *b) {
  if (a->lines != b->lines) return a->lines > b->lines;
  const struct source_line *x = a->branch.line, *y = b->branch.line;
  int order = strcmp(x->file->path, y->file->path);
  return order ? order < 0 : x->number < y->number;
}

struct buffer frontier_find(struct graph *graph, size_t most) {
  struct buffer ways = {0}, chosen = {0};
  BUFFER_EACH(&graph->routines, struct routine *, routine) {
    for (size_t i = 0; i < (*routine)->count; i++) add_ways(graph, &(*routine)->nodes[i], &ways);
  }
  /* A way only ever shrinks, so the greatest is chosen if a new measure leaves it as it was. */
  while (BUFFER_COUNT(&chosen, struct closed_way) < most) {
    struct closed_way *best = NULL;
    BUFFER_EACH(&ways, struct closed_way, way) {
      if (way->lines && (!best || is_greater(way, best))) best = way;
    }
    if (!best) break;
    size_t earlier = best->lines;
    measure(best, ++graph->searches);
    if (best->lines != earlier) continue;
    measure(best, CLAIMED);
    buffer_add(&chosen, best, sizeof *best);
    best->lines = 0;
  }
  buffer_free(&ways);
  return chosen;
}
