/* Mode shadow: poison lies in a shadow, which GCC's own ASan instrumentation reads. */
#include "poison/shadow.h"
#include "modes/mode.h"
#include "poison/poison.h"

static const struct poison_map *shadow_mode_open_map(void) {
  shadow_start();
  return &shadow_map;
}

const struct mode_runtime shadow_mode = {.open_map = shadow_mode_open_map};
const struct mode_costs shadow_costs = {
    .forked = 34000, .reset = 200, .operation = 0.2, .forked_kilobyte = 110};
