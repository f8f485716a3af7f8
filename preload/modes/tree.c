/* Mode tree: poison lies in a tree of ranges, and each check is a call that queries it. */
#include "modes/mode.h"
#include "poison/poison.h"

static const struct poison_map *tree_mode_open_map(void) { return &tree_map; }

const struct mode_runtime tree_mode = {.open_map = tree_mode_open_map};
const struct mode_costs tree_costs = {
    .forked = 4500, .reset = 300, .operation = 19, .counts_operations = true};
