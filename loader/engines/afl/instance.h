/* An instance of afl-fuzz in a campaign. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_INSTANCE_H
#define RETTOKEN_LOADER_ENGINES_AFL_INSTANCE_H

#include "campaign/campaign.h"

/* An instance's `state`. */
struct afl_state {
  const char *tmpdir; /* its share of AFL_TMPDIR, or NULL */
  size_t spare_word;  /* the index of the option for cmplog, if it can do without that; or 0 */
  bool has_timeout;   /* the user has said how long a run may take */
};

extern const struct fuzzer afl_fuzzer;

struct figures afl_figures(const struct instance *instance);

#endif
