/* Reads a module's line tables. Nothing in them is trusted. */
#ifndef RETTOKEN_LOADER_LINES_TABLES_H
#define RETTOKEN_LOADER_LINES_TABLES_H

#include "elf/sections.h"
#include "lines/graph.h"

/* What a byte of the module's counters stands for. */
struct counter {
  struct node *node; /* NULL if it records a comparison */
  bool has_table;
};

struct tables {
  struct section tables, names;
  uint64_t address; /* of the counters */
  size_t count;
  struct counter *counters; /* that many, zeroed */
};

/* Adds the routines to the graph, and fills in the counters. Returns false if the tables are
 * damaged. */
bool tables_read(const struct tables *module, struct graph *graph);

#endif
