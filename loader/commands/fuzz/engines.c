#include "commands/fuzz/engines.h"

#include "engines/afl/dictionary.h"
#include "engines/afl/folders.h"
#include "engines/afl/options.h"
#include "engines/libfuzzer/instance.h"
#include "engines/libfuzzer/program.h"
#include "target/environment.h"
#include "util/files.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

/* The options of afl-fuzz that libFuzzer has too. */
#define SHARED_OPTIONS "EGstx"

/* What the user has asked for that only a fork server can do, or NULL. */
static const char *need_for_afl(const struct afl_plan *plan, const struct command *command) {
  struct options user = environment_options();
  if (*user.socket) return "--socket";
  if (user.files == FILES_DISCARD) return "--files=discard";
  static const char *const keys[] = {"variant", "library", "coverage"};
  for (size_t i = 0; i < LENGTH_OF(keys); i++)
    if (command_has_option(command, keys[i])) return format("--%s", keys[i]);
  if (binary_mode(&command->binary)->probes) return "mode uninit";
  return afl_plan_special_need(plan);
}

static unsigned share_by_itself(const struct harness *harness, const char *obstacle,
                                const char *name, unsigned jobs) {
  if (!obstacle) return harness->has_mutator ? jobs : jobs / 2;
  if (harness->has_mutator)
    note("warning: only libFuzzer calls the custom mutator of %s, but AFL++ runs alone, since %s",
         name, obstacle);
  else if (harness->is_harness && jobs > 1)
    note("AFL++ runs %s without libFuzzer, since %s", name, obstacle);
  return 0;
}

unsigned engines_share(const char *engine, const struct afl_plan *plan,
                       const struct command *command) {
  if (!is_one_of(engine, "auto|afl|libfuzzer|both"))
    fail(STATUS_USAGE, "bad value '%s' for --engine; use auto, afl, libfuzzer or both", engine);
  const char *name = *command->program;
  struct harness harness = harness_read(command->target.program);
  if (is_one_of(engine, "afl")) {
    if (harness.has_mutator) note("AFL++ does not call the custom mutator of %s", name);
    return 0;
  }
  const char *obstacle = harness.obstacle, *need = need_for_afl(plan, command);
  if (!obstacle && need) obstacle = format("%s works only with AFL++", need);
  if (is_one_of(engine, "auto")) return share_by_itself(&harness, obstacle, name, plan->jobs);
  if (obstacle)
    fail(STATUS_USAGE, "--engine=%s: libFuzzer cannot run %s: %s", engine, name, obstacle);
  if (is_one_of(engine, "libfuzzer")) return plan->jobs;
  if (plan->jobs < 2) fail(STATUS_USAGE, "--engine=both needs an instance for each; add -j 2");
  return plan->jobs / 2;
}

const char *engines_earlier_inputs(const struct afl_plan *plan) {
  const char *first = path_in(plan->output, plan->name);
  const char *corpus = libfuzzer_corpus(plan->output, plan->name);
  return instance_has_results(first) ? first : folder_each(corpus, "*", NULL, NULL) ? corpus : NULL;
}

static unsigned long number_of(const struct afl_plan *plan, char letter) {
  const char *value = afl_option_value(plan->extra.items, letter);
  return value ? strtoul(value, NULL, 10) : 0;
}

static struct libfuzzer_plan *plan_libfuzzer(const struct afl_plan *afl,
                                             const struct command *command,
                                             const struct campaign_choices *choices) {
  struct libfuzzer_plan *plan = checked(malloc(sizeof *plan));
  *plan = (struct libfuzzer_plan){.output = afl->output,
                                  .name = afl->name,
                                  .seeds = engines_earlier_inputs(afl) ? NULL : afl->seeds,
                                  .command = command->words,
                                  .target = command->target,
                                  .arguments = command->program + 1,
                                  .memory_limit_mb = choices->memory_limit_mb,
                                  .leaks = choices->leaks,
                                  .timeout_ms = choices->timeout_ms,
                                  .longest_input = number_of(afl, 'G'),
                                  .runs = number_of(afl, 'E'),
                                  .seed = number_of(afl, 's')};
  struct afl_reader reader = {.words = afl->extra.items};
  for (struct afl_option option; afl_option_next(&reader, &option);) {
    if (option.letter == 'x') afl_dictionary_read(option.value, &plan->dictionary);
    if (!afl->jobs && !strchr(SHARED_OPTIONS, option.letter))
      note("-%c has no effect, since it is for afl-fuzz and only libFuzzer runs", option.letter);
  }
  return plan;
}

void engines_make_instances(struct campaign *campaign, struct afl_plan *plan,
                            const struct command *command, const struct campaign_choices *choices,
                            unsigned libfuzzer_jobs) {
  campaign->count = plan->jobs;
  campaign->instances = checked(calloc(campaign->count, sizeof *campaign->instances));
  plan->jobs -= libfuzzer_jobs;
  const char *corpus = libfuzzer_corpus(plan->output, plan->name);
  if (libfuzzer_jobs || is_folder(corpus)) plan->foreign_queue = corpus;
  if (plan->jobs) afl_plan_complete(plan);
  for (unsigned i = 0; i < plan->jobs; i++) campaign->instances[i] = afl_plan_instance(plan, i);
  if (libfuzzer_jobs)
    libfuzzer_make_instances(plan_libfuzzer(plan, command, choices),
                             campaign->instances + plan->jobs, libfuzzer_jobs);
}
