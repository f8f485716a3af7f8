/* Mode none: coverage without compiled checks. There is nothing to set up. */
#include "modes/mode.h"

const struct mode_runtime none_mode = {0};
const struct mode_costs none_costs = {0}; /* unused: it cannot be a variant */
