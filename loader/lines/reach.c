#include "lines/reach.h"

void reach_begin(struct reach *reach, bool cut_short) {
  reach->run++;
  reach->cut_short = cut_short;
  reach->reached.size = reach->followed = reach->stack.size = 0;
}

void reach_add(struct reach *reach, struct node *node) {
  for (; node && node->reached != reach->run; node = node->dominator) {
    node->reached = reach->run;
    BUFFER_PUSH(&reach->reached, void *, node);
    if (node->dominator) node->dominator->passed = reach->run;
  }
}

void reach_add_frame(struct reach *reach, struct source_line *line) {
  line->on_stack = reach->run;
  BUFFER_PUSH(&reach->stack, void *, line);
}

static struct node *return_of(struct routine *routine) {
  return &routine->nodes[routine->count - 1];
}

static bool is_under_way(const struct reach *reach, struct routine *routine) {
  return routine->nodes->reached == reach->run && return_of(routine)->reached != reach->run;
}

/* How many of the node's lines lead up to the last that is on the report's stack; 0 if none is. */
static unsigned lines_up_to_stack(const struct reach *reach, const struct node *node) {
  unsigned count = reach->stack.size ? node->mention_count : 0;
  while (count && node->mentions[count - 1].line->on_stack != reach->run) count--;
  return count;
}

static void leave(struct reach *reach, const struct node *node) {
  struct node *way = NULL;
  for (unsigned i = 0; i < node->successor_count; i++) {
    struct node *next = node_successor(node, i);
    if (next->reached == reach->run) return;
    if (next->has_counter || node->successors[i].by_throw) continue;
    if (way) return;
    way = next;
  }
  reach_add(reach, way);
}

/* A node that calls a routine under way *waits*, since that may yet turn out to have returned. */
static void follow(struct reach *reach, struct node *node) {
  struct routine *routine = node->routine, *callee = node->callee;
  if (node == return_of(routine) && routine->awaited == reach->run)
    for (const struct node *waiter = routine->waiters; waiter; waiter = waiter->next_waiter)
      if (!lines_up_to_stack(reach, waiter)) leave(reach, waiter);
  if (callee && is_under_way(reach, callee)) {
    node->next_waiter = callee->awaited == reach->run ? callee->waiters : NULL;
    callee->waiters = node;
    callee->awaited = reach->run;
    return;
  }
  /* In a run that went well, a callee that was not entered has been optimised out or interposed. */
  bool stops_before_call = reach->cut_short && callee && callee->nodes->reached != reach->run;
  if (!stops_before_call && !lines_up_to_stack(reach, node)) leave(reach, node);
}

static bool lacks_caller(const struct reach *reach, struct routine *routine) {
  return routine && routine->has_callers && routine->awaited != reach->run &&
         is_under_way(reach, routine);
}

static void add_undenied_successors(const struct reach *reach, const struct node *node,
                                    struct buffer *found) {
  for (unsigned i = 0; i < node->successor_count; i++) {
    struct node *next = node_successor(node, i);
    if (next->has_counter || next->reached == reach->run || next->search == reach->graph->searches)
      continue;
    next->search = reach->graph->searches;
    BUFFER_PUSH(found, void *, next);
  }
}

/* The nodes that the run may have reached without touching a counter. */
static struct buffer find_undenied(const struct reach *reach) {
  struct buffer found = {0};
  reach->graph->searches++;
  BUFFER_EACH(&reach->reached, struct node *, node) {
    add_undenied_successors(reach, *node, &found);
  }
  for (size_t i = 0; i < BUFFER_COUNT(&found, void *); i++)
    add_undenied_successors(reach, *BUFFER_AT(&found, struct node *, i), &found);
  return found;
}

static bool is_only_caller(const struct buffer *nodes, const struct node *caller) {
  BUFFER_EACH(nodes, struct node *, node) {
    if (*node != caller && (*node)->callee == caller->callee) return false;
  }
  return true;
}

static struct node *first_holder(const struct buffer *nodes, const struct source_line *line) {
  BUFFER_EACH(nodes, struct node *, node) {
    for (unsigned i = 0; i < (*node)->mention_count; i++)
      if ((*node)->mentions[i].line == line) return *node;
  }
  return NULL;
}

/* Adds the nodes in which the run must have stopped. */
static void add_last_steps(struct reach *reach) {
  bool needed = reach->stack.size;
  BUFFER_EACH(&reach->reached, struct node *, node) {
    needed |= !(*node)->dominator && lacks_caller(reach, (*node)->routine);
  }
  if (!needed) return;
  struct buffer undenied = find_undenied(reach);
  BUFFER_EACH(&undenied, struct node *, node) {
    if (lacks_caller(reach, (*node)->callee) && is_only_caller(&undenied, *node))
      reach_add(reach, *node);
  }
  BUFFER_EACH(&reach->stack, struct source_line *, line) {
    if (!first_holder(&reach->reached, *line)) reach_add(reach, first_holder(&undenied, *line));
  }
  buffer_free(&undenied);
}

static void count(const struct reach *reach, struct tally *tally) {
  tally->inputs += tally->last != reach->run;
  tally->last = reach->run;
}

static void count_lines(const struct reach *reach, const struct node *node) {
  unsigned end = node->passed == reach->run ? 0 : lines_up_to_stack(reach, node);
  for (unsigned i = 0; i < (end ?: node->mention_count); i++) {
    const struct mention *mention = &node->mentions[i];
    count(reach, &mention->line->tally);
    if (!mention->function || mention->function->tally.last == reach->run) continue;
    count(reach, &mention->function->tally);
    count(reach, &mention->function->heading->tally);
  }
}

void reach_end(struct reach *reach) {
  while (reach->followed < BUFFER_COUNT(&reach->reached, void *)) {
    follow(reach, *BUFFER_AT(&reach->reached, struct node *, reach->followed++));
    if (reach->followed == BUFFER_COUNT(&reach->reached, void *)) add_last_steps(reach);
  }
  BUFFER_EACH(&reach->reached, struct node *, node) { count_lines(reach, *node); }
}
