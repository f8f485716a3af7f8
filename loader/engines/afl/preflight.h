/* Tries the command before a campaign starts. afl-fuzz would run a program that ignores its input
 * for days, and says little about one that cannot load. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_PREFLIGHT_H
#define RETTOKEN_LOADER_ENGINES_AFL_PREFLIGHT_H

#include "engines/afl/plan.h"

/* Exits with the cause if the campaign would check nothing, and warns if it would check less than
 * it seems to. `inputs` is a folder of seeds or an instance's, and `keys` are for RETTOKEN_OPTIONS.
 */
void preflight(const struct afl_plan *plan, const char *inputs, const char *keys);

#endif
