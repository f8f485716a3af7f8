#include "engines/afl/plan.h"

#include "engines/afl/cmplog_choice.h"
#include "engines/afl/folders.h"
#include "engines/afl/instance.h"
#include "engines/afl/options.h"
#include "findings/suspects.h"
#include "target/environment.h"
#include "target/target.h"
#include "util/files.h"
#include "util/util.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* AFL++ takes names of up to 24 characters, and the secondary ones end in a number. */
enum { LONGEST_NAME = 20 };

/* The value of an option that goes to afl-fuzz, "" for a flag, or NULL. */
static const char *passed(const struct afl_plan *plan, char letter) {
  return afl_option_value(plan->extra.items, letter);
}

static void check_extra(const struct afl_plan *plan) {
  struct afl_reader reader = {.words = plan->extra.items};
  for (struct afl_option option; afl_option_next(&reader, &option);)
    if (!option.value) fail(STATUS_USAGE, "afl-fuzz's option -%c needs a value", option.letter);
  if (reader.words && *reader.words)
    fail(STATUS_USAGE, "'%s' belongs to no option; the program goes after --", *reader.words);
  if (passed(plan, 'M') || passed(plan, 'S'))
    fail(STATUS_USAGE, "rettoken fuzz sets -M and -S itself; use -j and --name");
  if (plan->jobs > 1 && (passed(plan, 'f') || passed(plan, 'b')))
    fail(STATUS_USAGE, "instances cannot share the file of -f or the core of -b; use -j 1");
}

/* Tells the runtime that the file of -f is the input. It could not tell that from the program's
 * other files. */
static void name_input(const struct afl_plan *plan) {
  const char *file = passed(plan, 'f');
  if (file && !*environment_options().input && !strchr(file, '"'))
    environment_append("RETTOKEN_OPTIONS", format("input=\"%s\"", path_in(NULL, file)));
}

static void check_name(const char *name) {
  bool good =
      strlen(name) <= LONGEST_NAME && *name != '-' && !is_one_of(name, "triage|" SUSPECTS_FOLDER);
  for (const char *at = name; *at; at++) good &= isalnum((unsigned char)*at) || strchr("_-", *at);
  if (!good)
    fail(STATUS_USAGE,
         "bad --name '%s'; use up to %d letters, digits, _ and -, and not 'triage' or "
         "'" SUSPECTS_FOLDER "'",
         name, LONGEST_NAME);
}

void afl_plan_check_options(struct afl_plan *plan, bool has_name) {
  plan->has_main = plan->jobs > 1 || has_name || passed(plan, 'F');
  check_extra(plan);
  check_name(plan->name);
  if (!is_one_of(plan->cmplog, "auto|on|off"))
    fail(STATUS_USAGE, "bad value '%s' for --cmplog; use auto, on or off", plan->cmplog);
}

void afl_plan_complete(struct afl_plan *plan) {
  plan->has_main |= plan->foreign_queue != NULL;
  name_input(plan);
  cmplog_check(plan);
  if (!(plan->fuzzer = target_on_path("afl-fuzz")))
    fail(STATUS_NOT_FOUND, "afl-fuzz is not on PATH; install AFL++ (Debian: afl++)");
}

static const char *seeds_for(const struct afl_plan *plan, const struct instance *instance) {
  if (instance_has_results(instance->folder)) return "-";
  if (!plan->seeds)
    fail(STATUS_USAGE, "%s holds nothing to resume; name a folder of first inputs with -i",
         instance->folder);
  if (!is_folder(plan->seeds))
    fail(STATUS_USAGE, "%s is not a folder; -i takes a folder of first inputs", plan->seeds);
  /* On a new start afl-fuzz empties the instance's folder before it reads the seeds. */
  char *seeds = realpath(plan->seeds, NULL), *folder = realpath(instance->folder, NULL);
  const char *rest = seeds && folder ? after(seeds, folder) : NULL;
  if (rest && (!*rest || *rest == '/'))
    fail(STATUS_USAGE, "%s lies in the output folder; move it out", plan->seeds);
  free(seeds);
  free(folder);
  return plan->seeds;
}

static void add_pair(struct arguments *words, const char *option, const char *value) {
  arguments_add(words, option);
  arguments_add(words, value);
}

struct instance afl_plan_instance(const struct afl_plan *plan, unsigned index) {
  static const char *const schedules[] = {"explore", "fast", "coe", "exploit", "rare", "lin"};
  struct afl_state *state = checked(calloc(1, sizeof *state));
  state->has_timeout = passed(plan, 't');
  struct instance instance = {.fuzzer = &afl_fuzzer,
                              .state = state,
                              .name = index ? format("%s-%u", plan->name, index + 1) : plan->name};
  instance.folder = format("%s/%s", plan->output, instance.name);
  instance.log = format("%s.log", instance.folder);
  struct arguments *words = &instance.words;
  arguments_add(words, plan->fuzzer);
  add_pair(words, "-i", seeds_for(plan, &instance));
  add_pair(words, "-o", plan->output);
  if (plan->has_main) add_pair(words, index ? "-S" : "-M", instance.name);
  if (!index && plan->foreign_queue) add_pair(words, "-F", plan->foreign_queue);
  if (cmplog_is_wanted(plan, index)) {
    if (is_one_of(plan->cmplog, "auto")) state->spare_word = words->count;
    arguments_add(words, CMPLOG_OPTION);
  }
  if (index && !passed(plan, 'p'))
    add_pair(words, "-p", schedules[(index - 1) % LENGTH_OF(schedules)]);
  struct afl_reader reader = {.words = plan->extra.items};
  for (struct afl_option option; afl_option_next(&reader, &option);) {
    if (index && option.letter == 'F') continue; /* Only a main instance takes it. */
    arguments_add(words, format("-%c", option.letter));
    if (option.valued) arguments_add(words, option.value);
  }
  arguments_add(words, "--");
  for (size_t i = 0; i < plan->command.count; i++) arguments_add(words, plan->command.items[i]);
  return instance;
}

const char *afl_plan_special_need(const struct afl_plan *plan) {
  for (const char *letter = "fC"; *letter; letter++)
    if (passed(plan, *letter)) return format("-%c", *letter);
  static const char *const names[] = {"AFL_PRELOAD", "AFL_TARGET_ENV", "AFL_CUSTOM_MUTATOR_LIBRARY",
                                      "AFL_PYTHON_MODULE"};
  for (size_t i = 0; i < LENGTH_OF(names); i++)
    if (getenv(names[i])) return names[i];
  return NULL;
}
