/* Turns the options of `rettoken fuzz` into a command line for each instance of afl-fuzz. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_PLAN_H
#define RETTOKEN_LOADER_ENGINES_AFL_PLAN_H

#include "campaign/campaign.h"

struct afl_plan {
  const char *fuzzer, *output, *name;
  const char *seeds;      /* NULL if there are none */
  struct arguments extra; /* for afl-fuzz */
  struct arguments command;
  const char *program;       /* the file that the command comes to execute */
  const char *cmplog;        /* auto, on or off */
  const char *foreign_queue; /* another fuzzer's corpus, for the main instance; or NULL */
  unsigned jobs;
  bool has_main; /* whether to pass -M, which turns trimming off; a lone instance does not */
};

/* Fails if `extra` or `name` will not do for afl-fuzz, and sets `has_main`. `has_name` says that
 * the user chose the name. */
void afl_plan_check_options(struct afl_plan *plan, bool has_name);

/* Call it once `command` is set. It finds afl-fuzz, and fails if that would not run the command. */
void afl_plan_complete(struct afl_plan *plan);

/* Instance 0 is the main one. */
struct instance afl_plan_instance(const struct afl_plan *plan, unsigned index);

/* An option or a variable that the user has given, and without which another fuzzer would not run
 * the program as intended; NULL if there is none. */
const char *afl_plan_special_need(const struct afl_plan *plan);

#endif
