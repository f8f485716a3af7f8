/* Any line tables can be read or refused, and those that are read can be followed to an end. */
#include "harness.h"

#include "../../loader/lines/frontier.h"
#include "../../loader/lines/reach.h"
#include "../../loader/lines/tables.h"

enum { COUNTERS = 32, FIRST_COUNTER = 16 };

static void follow_run(struct graph *graph, const struct counter *counters, uint32_t counted) {
  struct reach reach = {.graph = graph};
  struct source_line *stop = source_find_line(&graph->source, "/a.c", counted % COUNTERS);
  reach_begin(&reach, stop);
  for (size_t i = 0; i < COUNTERS; i++)
    if (counted >> i & 1) reach_add(&reach, counters[i].node);
  if (stop) reach_add_frame(&reach, stop);
  reach_end(&reach);
  for (size_t i = 0; i < COUNTERS; i++)
    if (counted >> i & 1 && counters[i].node) assert(counters[i].node->routine->nodes->reached);
  buffer_free(&reach.reached);
  buffer_free(&reach.stack);
}

/* The input starts with a bit for each counter that the run has touched. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static const unsigned char names[] = "f\0/a.c\0../x/./b.h";
  uint32_t counted;
  if (size < sizeof counted) return 0;
  memcpy(&counted, data, sizeof counted);
  struct counter counters[COUNTERS] = {0};
  struct graph graph = {.source.root = "/nowhere"};
  struct tables tables = {{data + sizeof counted, size - sizeof counted},
                          {names, sizeof names},
                          FIRST_COUNTER,
                          COUNTERS,
                          counters};
  if (tables_read(&tables, &graph)) {
    graph_link(&graph);
    follow_run(&graph, counters, counted);
    source_sort(&graph.source);
    struct buffer ways = frontier_find(&graph, COUNTERS);
    BUFFER_EACH(&ways, struct closed_way, way) { assert(way->lines && !way->first->tally.inputs); }
    buffer_free(&ways);
  }
  graph_free(&graph);
  return 0;
}
