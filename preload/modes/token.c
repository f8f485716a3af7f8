/* Mode token. The heap writes tokens from the start, so there is nothing to set up. The costs of
 * the other modes are measured against this one. */
#include "modes/mode.h"

const struct mode_runtime token_mode = {0};
const struct mode_costs token_costs = {0};
