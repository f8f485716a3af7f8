/* The instrumented programs and libraries that runs have loaded. */
#ifndef RETTOKEN_LOADER_COMMANDS_COVER_MODULES_H
#define RETTOKEN_LOADER_COMMANDS_COVER_MODULES_H

#include "lines/tables.h"

struct module {
  const char *path;
  size_t count;
  struct counter *counters;
  bool has_tables;
  bool ran_unknown_code; /* a counter without a table has counted */
  struct module *next;
};

/* Starts zeroed, but for `graph.source.root`. */
struct modules {
  struct graph graph;
  struct module *first;
};

/* The module of that file, which has `count` counters. If it is new, its tables go into the graph.
 * Fails if they cannot be right. */
struct module *modules_find(struct modules *modules, const char *path, size_t count);

/* Fails if no module has tables, and names those that lack some. */
void modules_require_tables(const struct modules *modules, const char *program);

#endif
