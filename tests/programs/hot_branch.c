// Feeds preload/tracing/branches.c one branch, as LBR and BTS do, and prints its counter each time.
// The rest of the runtime is left out: the three functions that it needs are here.
#include "tracing/branches.h"

#include "coverage/map.h"

#include <stdio.h>
#include <stdlib.h>

static const struct rettoken_module *map;

void coverage_add_module(const struct rettoken_module *module) { map = module; }
void *sys_map(size_t size, bool shared) { return calloc(1, size); }
void sys_fatal(const char *format, ...) { abort(); }

int main(void) {
  branches_add_code((struct range){0x1000, 0x2000});
  branches_expect_addresses();
  for (int turn = 0; turn < 600; turn++) {
    branches_count(0x1020, 0x1008);
    unsigned sum = 0;
    for (const uint8_t *counter = map->edges; counter < map->edges_end; counter++) sum += *counter;
    printf("%u\n", sum);
  }
}
