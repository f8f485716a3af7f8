/* Shares a campaign's cores out between AFL++ and libFuzzer. */
#ifndef RETTOKEN_LOADER_COMMANDS_FUZZ_ENGINES_H
#define RETTOKEN_LOADER_COMMANDS_FUZZ_ENGINES_H

#include "commands/fuzz/choices.h"
#include "commands/fuzz/command.h"
#include "engines/afl/plan.h"

/* How many of `plan->jobs` go to libFuzzer, for the value of --engine. Fails if that asks for what
 * cannot be done, and says why if auto must do without libFuzzer. */
unsigned engines_share(const char *engine, const struct afl_plan *plan,
                       const struct command *command);

/* Makes the campaign's instances, those of AFL++ first. The options that the user gave for that
 * fuzzer reach libFuzzer too, where it has their like. */
void engines_make_instances(struct campaign *campaign, struct afl_plan *plan,
                            const struct command *command, const struct campaign_choices *choices,
                            unsigned libfuzzer_jobs);

/* The folder with the inputs of an earlier session, or NULL if the campaign is new. */
const char *engines_earlier_inputs(const struct afl_plan *plan);

#endif
