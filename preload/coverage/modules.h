/* The modules with counters that have started before any fuzzer's map was attached. */
#ifndef RETTOKEN_COVERAGE_MODULES_H
#define RETTOKEN_COVERAGE_MODULES_H

#include "rettoken-abi.h"

#include <stdbool.h>
#include <stddef.h>

/* In the order of their start. An item may be NULL, or a library that has been closed since. */
extern struct modules {
  const struct rettoken_module **items;
  size_t count, room;
} modules;

/* Another thread may be reading the list. */
void modules_add(const struct rettoken_module *module);

/* The start-up may have closed a library again. */
bool module_is_loaded(const struct rettoken_module *module);

#endif
