/* Mode lite: tokens, but an object ends with its last 8-byte word. */
#include "modes/mode.h"

const struct mode_runtime lite_mode = {0};

/* It is slightly faster than token, but finds less. These nominal costs make switching prefer
 * token. */
const struct mode_costs lite_costs = {.forked = 1, .reset = 1};
