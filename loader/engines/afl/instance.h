/* An instance of afl-fuzz in a campaign. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_INSTANCE_H
#define RETTOKEN_LOADER_ENGINES_AFL_INSTANCE_H

#include "campaign/campaign.h"

/* An instance's `state` is its share of AFL_TMPDIR, or NULL. */
extern const struct fuzzer afl_fuzzer;

struct figures afl_figures(const struct instance *instance);

#endif
