#include "commands/corpus/command.h"

#include "commands/triage/memory.h"
#include "engines/afl/folders.h"
#include "engines/afl/recover.h"
#include "findings/ignore_list.h"
#include "options/corpus_syntax.h"
#include "replay/smoke_test.h"
#include "target/run_options.h"
#include "util/child.h"
#include "util/files.h"
#include "util/machine.h"
#include "util/util.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 128, MOST_SAMPLES = 8, LONGEST_TIMEOUT = 24 * 3600 * 1000 };

static void gather_inputs(struct corpus *corpus, const struct cmdline *line) {
  const struct arguments *paths = &line->operands;
  if (!paths->count)
    fail(STATUS_USAGE, "nothing to run; write rettoken %s CORPUS -- PROGRAM [ARGUMENT]...",
         line->syntax->command);
  for (size_t i = 0; i < paths->count; i++) corpus_add(corpus, paths->items[i]);
  if (!corpus->count)
    fail(STATUS_FAILED, "there is no input in %s%s; name a folder that holds some, or a campaign",
         paths->items[0], paths->count > 1 ? " or the other paths" : "");
}

static struct invocation choose_invocation(const struct cmdline *line, const struct inputs *known) {
  const char *instance = known->instance;
  unsigned timeout = cmdline_number(line, CORPUS_TIMEOUT, LONGEST_TIMEOUT);
  const char *file = line->given[CORPUS_FILE];
  struct invocation invocation = {.words = line->program,
                                  .fixed_file = file ? path_in(NULL, file) : NULL,
                                  .extension = line->given[CORPUS_EXTENSION],
                                  .socket = line->given[CORPUS_SOCKET],
                                  .timeout = timeout};
  if (!line->program && !instance)
    fail(STATUS_USAGE, "these inputs are not in a campaign's folder, which would record the "
                       "command; add -- PROGRAM [ARGUMENT]...");
  if (!line->program) invocation_recover(&invocation, instance);
  if (instance && !run_take_socket(NULL)) run_take_socket(instance_socket(instance));
  if (instance && instance_discards_files(instance)) run_take_files("discard");
  if (2 * known->settings.timeout_ms > invocation.timeout)
    invocation.timeout = 2 * known->settings.timeout_ms;
  if (line->given[CORPUS_TIMEOUT]) invocation.timeout = timeout;
  if (invocation.extension && strchr(invocation.extension, '/'))
    fail(STATUS_USAGE, "the extension '%s' holds a slash", invocation.extension);
  invocation_complete(&invocation);
  run_take_files(line->given[CORPUS_FILES]);
  if (!line->program)
    note("running `%s` in %s", invocation_text(&invocation), invocation.directory);
  return invocation;
}

/* Ids are looked up now, wherever an earlier command may have left its results. */
static const char *gather_ignored(const struct triage_request *request, const char *value) {
  const char *places[] = {request->results, request->baseline, request->inputs->campaign,
                          CHECK_RESULTS, "rettoken-triage"};
  struct arguments results = {0};
  for (size_t i = 0; i < LENGTH_OF(places); i++)
    if (places[i]) arguments_add(&results, places[i]);
  const char *path = scratch_path("ignore-option");
  file_write(path, ignore_list_lines(value, results.items));
  return path;
}

void corpus_command_read(struct corpus_command *command, const struct cmdline *line) {
  struct triage_request *request = &command->request;
  struct inputs *failed = request->inputs = &command->failed;
  const char *limit = line->given[CORPUS_MEMORY_LIMIT], *ignore = line->given[CORPUS_IGNORE];
  unsigned cores = machine_cores();
  request->jobs = cmdline_number(line, CORPUS_JOBS, MOST_JOBS)
                      ?: cores < MOST_JOBS ? cores
                                           : MOST_JOBS;
  request->memory_limit_mb = limit && is_one_of(limit, "none|0")
                                 ? NO_MEMORY_LIMIT
                                 : cmdline_number(line, CORPUS_MEMORY_LIMIT, HIGHEST_MEMORY_LIMIT);
  request->program_is_named = line->program;
  child_init();
  gather_inputs(&command->corpus, line);
  if ((failed->instance = command->corpus.instance)) {
    failed->campaign = dirname(checked(realpath(failed->instance, NULL)));
    failed->settings = campaign_settings_read(failed->campaign);
  }
  command->invocation = choose_invocation(line, failed);
  request->invocation = &command->invocation;
  if (command->invocation.fixed_file) request->jobs = 1;
  if (ignore) request->ignore = gather_ignored(request, ignore);
}

struct trial {
  struct smoke_test smoke;
  struct buffer *failures;
};

static void take_trial(const struct replay *replay, void *context) {
  struct trial *trial = context;
  bool hung = replay->outcome == OUTCOME_HANG;
  smoke_test_count(&trial->smoke, replay);
  if (hung || replay->outcome == OUTCOME_FINDING)
    BUFFER_PUSH(trial->failures, struct trial_failure, format("%s", replay->input),
                hung ? NULL : format("%s", replay->report), hung);
}

static void try_samples(struct corpus_command *command) {
  struct trial trial = {{.invocation = &command->invocation}, &command->trial_failures};
  struct smoke_test *smoke = &trial.smoke;
  struct pool *pool = pool_open(&command->invocation, 1, REPLAY_PLAIN, take_trial, &trial);
  pool_watch(pool, &smoke->watch);
  corpus_rewind(&command->corpus);
  for (const char *input; smoke->runs < MOST_SAMPLES && !smoke_test_passed(smoke) && !smoke->hung &&
                          (input = corpus_next(&command->corpus));)
    pool_submit(pool, input, 0);
  if (!smoke->runs)
    fail(STATUS_FAILED, "all inputs are empty or unreadable; add at least one that is neither");
  const char *complaint = smoke_test_complaint(smoke);
  if (complaint) fail(STATUS_FAILED, "%s", complaint);
  /* Or else each input in turn would take the full time. */
  if (!smoke->watch.seen)
    fail(STATUS_FAILED, "check the command, or give the program more time with -t");
}

/* The memory limit is taken out of the environment again, or triage would take it for the user's.
 */
void corpus_command_try(struct corpus_command *command) {
  const char *asan = format("%s", getenv("ASAN_OPTIONS") ?: "");
  const char *own = format("%s", getenv("RETTOKEN_OPTIONS") ?: "");
  memory_limit_apply(&command->request);
  try_samples(command);
  set_variable("ASAN_OPTIONS", asan);
  set_variable("RETTOKEN_OPTIONS", own);
}
