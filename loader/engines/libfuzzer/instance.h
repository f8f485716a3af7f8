/* An instance of libFuzzer in a campaign: one process after another, each up to a finding. */
#ifndef RETTOKEN_LOADER_ENGINES_LIBFUZZER_INSTANCE_H
#define RETTOKEN_LOADER_ENGINES_LIBFUZZER_INSTANCE_H

#include "engines/libfuzzer/plan.h"

/* Fills in `count` instances that share a corpus. `plan` must stay. */
void libfuzzer_make_instances(struct libfuzzer_plan *plan, struct instance *instances,
                              unsigned count);

#endif
