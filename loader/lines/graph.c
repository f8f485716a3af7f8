#include "lines/graph.h"

#include <stdlib.h>

struct named {
  uint64_t id;
  struct routine *routine;
};

/* NULL if several routines have the id, as when two modules each have a copy of a function. */
static struct routine *routine_with(const struct buffer *by_id, uint64_t id) {
  const struct named *found = id ? buffer_floor(by_id, sizeof *found, id) : NULL;
  if (!found || found->id != id) return NULL;
  return found > BUFFER_AT(by_id, struct named, 0) && found[-1].id == id ? NULL : found->routine;
}

void graph_link(struct graph *graph) {
  struct buffer by_id = {0};
  BUFFER_EACH(&graph->routines, struct routine *, routine) {
    BUFFER_PUSH(&by_id, struct named, (*routine)->id, *routine);
  }
  buffer_sort(&by_id, sizeof(struct named));
  BUFFER_EACH(&graph->routines, struct routine *, routine) {
    for (struct node *node = (*routine)->nodes; node < (*routine)->nodes + (*routine)->count;
         node++)
      if ((node->callee = routine_with(&by_id, node->callee_id))) node->callee->has_callers = true;
  }
  buffer_free(&by_id);
}

static void routine_free(struct routine *routine) {
  for (size_t i = 0; i < routine->count; i++) {
    free(routine->nodes[i].successors);
    free(routine->nodes[i].mentions);
  }
  free(routine);
}

void graph_free(struct graph *graph) {
  BUFFER_EACH(&graph->routines, struct routine *, routine) { routine_free(*routine); }
  buffer_free(&graph->routines);
  source_free(&graph->source);
}
