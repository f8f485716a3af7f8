/* Mode uninit: tokens, and a fill in fresh memory. preload/uninit/ does the work. */
#include "modes/mode.h"
#include "uninit/mode.h"

const struct mode_runtime uninit_mode = {.start = uninit_start, .add_module = uninit_add_module};
const struct mode_costs uninit_costs = {0}; /* unused: it cannot be a variant */
