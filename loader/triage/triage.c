#include "triage/triage.h"

#include "child.h"
#include "cmdline.h"
#include "common.h"
#include "files.h"
#include "machine.h"
#include "progress.h"
#include "target.h"
#include "triage/inputs.h"
#include "triage/minimize.h"
#include "triage/print.h"
#include "triage/results.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 512, LONGEST_TIMEOUT = 24 * 3600 * 1000, NAMED_PER_ENDING = 20 };

struct triage {
  struct inputs inputs;
  struct recipe recipe;
  struct bugs bugs;
  const char *results; /* NULL if nothing can be kept */
  FILE *skipped_list;
  size_t done, skipped, endings[ENDING_UNREADABLE + 1];
};

/* Why the replay is set apart, as a new string. */
static char *reason_for(const struct replay *replay, const struct recipe *recipe) {
  if (replay->ending == ENDING_EMPTY) return format("empty");
  if (replay->ending == ENDING_HANG) return format("hangs (over %u ms)", recipe->timeout);
  if (replay->ending == ENDING_UNREADABLE)
    return format("unreadable (%s)",
                  replay->status == ESPIPE ? "not a regular file" : strerror(replay->status));
  char *end = child_describe(replay->status);
  char *words = text_last_line(replay->status ? replay->errors : "");
  char *reason = format("does not reproduce (%s%s%.160s)", end, *words ? ", after: " : "", words);
  free(words);
  free(end);
  return reason;
}

static void take_replay(const struct replay *replay, void *context) {
  struct triage *triage = context;
  progress_bar("replaying", ++triage->done, triage->inputs.count);
  if (replay->ending == ENDING_FINDING) {
    triage->endings[ENDING_FINDING]++;
    bugs_add(&triage->bugs, replay);
    return;
  }
  if (replay->tag == INPUT_CORPUS && replay->ending == ENDING_CLEAN) return;
  char *reason = reason_for(replay, &triage->recipe);
  triage->skipped++;
  say(triage->skipped_list, "%s: %s", replay->input, reason);
  size_t count = ++triage->endings[replay->ending];
  if (count <= NAMED_PER_ENDING || !triage->results) {
    progress_clear();
    note("skipped %s: %s", replay->input, reason);
  } else if (count == NAMED_PER_ENDING + 1) {
    progress_clear();
    note("more like that are named only in %s/" SKIPPED_NAME, triage->results);
  }
  free(reason);
}

static void replay_all(struct triage *triage, unsigned jobs) {
  struct pool *pool = pool_open(&triage->recipe, jobs, false, take_replay, triage);
  enum input_role role;
  for (const char *input; (input = inputs_next(&triage->inputs, &role));)
    pool_submit(pool, input, role);
  pool_drain(pool);
  progress_clear();
}

static void gather_inputs(struct inputs *inputs, const struct cmdline *line) {
  if (!line->operands.count && !line->given[TRIAGE_LIST])
    fail(STATUS_USAGE, "nothing to replay; write rettoken triage OUTPUT-FOLDER, or rettoken triage "
                       "FILE... -- PROGRAM [ARGUMENT]...");
  inputs->whole_queue = line->given[TRIAGE_LEAKS];
  for (size_t i = 0; i < line->operands.count; i++) inputs_add(inputs, line->operands.items[i]);
  if (line->given[TRIAGE_LIST]) inputs_add_list(inputs, line->given[TRIAGE_LIST]);
}

static struct recipe choose_recipe(const struct cmdline *line, const char *instance) {
  unsigned timeout = cmdline_number(line, TRIAGE_TIMEOUT, LONGEST_TIMEOUT);
  const char *file = line->given[TRIAGE_FILE];
  struct recipe recipe = {.words = line->program,
                          .fixed_file = file ? path_in(NULL, file) : NULL,
                          .extension = line->given[TRIAGE_EXTENSION],
                          .timeout = timeout,
                          .leaks = line->given[TRIAGE_LEAKS]};
  if (!line->program && !instance)
    fail(STATUS_USAGE, "these inputs are not in an output folder of AFL++, which would record the "
                       "command; add -- PROGRAM [ARGUMENT]...");
  if (!line->program) recipe_recover(&recipe, instance);
  if (line->given[TRIAGE_TIMEOUT]) recipe.timeout = timeout;
  if (recipe.extension && strchr(recipe.extension, '/'))
    fail(STATUS_USAGE, "the extension '%s' holds a slash", recipe.extension);
  recipe_complete(&recipe);
  return recipe;
}

/* A campaign that is read-only can still be looked at. */
static const char *choose_results(const struct cmdline *line, const char *campaign) {
  const char *given = line->given[TRIAGE_OUTPUT];
  const char *folder = given ?: campaign ? format("%s/triage", campaign) : "rettoken-triage";
  if (folder_make(folder)) return folder;
  if (given || line->given[TRIAGE_MINIMIZE])
    fail(STATUS_FAILED, "cannot write to %s: %s; name another folder with -o", folder,
         strerror(errno));
  note("cannot write to %s: %s; to keep the reports, name a folder with -o", folder,
       strerror(errno));
  return NULL;
}

static void print_totals(FILE *out, const struct triage *triage) {
  static const char *const labels[] = {[ENDING_CLEAN] = "not reproduced",
                                       [ENDING_HANG] = "hanging",
                                       [ENDING_EMPTY] = "empty",
                                       [ENDING_UNREADABLE] = "unreadable"};
  size_t bugs = triage->bugs.count, failing = triage->endings[ENDING_FINDING];
  if (bugs)
    fprintf(out, "%zu bug%s in %zu failing input%s", bugs, plural(bugs), failing, plural(failing));
  else
    fprintf(out, "No bugs in %zu input%s", triage->done, plural(triage->done));
  for (size_t i = ENDING_CLEAN; i < LENGTH_OF(labels); i++)
    if (triage->endings[i]) fprintf(out, "; %zu %s", triage->endings[i], labels[i]);
  fputs(".\n", out);
}

int triage_command(char **words) {
  failure_status = VERDICT_TROUBLE;
  struct cmdline line;
  if (!cmdline_parse(&line, &triage_syntax, words)) return 0;
  bool json = line.given[TRIAGE_JSON], sarif = line.given[TRIAGE_SARIF];
  if (json && sarif)
    fail(STATUS_USAGE, "choose --json or --sarif; the results folder gets both in any case");
  unsigned jobs = cmdline_number(&line, TRIAGE_JOBS, MOST_JOBS) ?: machine_cores();
  unsigned frames = cmdline_number(&line, TRIAGE_FRAMES, MAX_IDENTITY_FRAMES);
  const char *tmin = line.given[TRIAGE_MINIMIZE] ? target_on_path("afl-tmin") : NULL;
  if (line.given[TRIAGE_MINIMIZE] && !tmin)
    fail(STATUS_NOT_FOUND, "--minimize needs afl-tmin on PATH; install AFL++ (Debian: afl++)");

  child_init();
  struct triage triage = {0};
  gather_inputs(&triage.inputs, &line);
  triage.recipe = choose_recipe(&line, triage.inputs.instance);
  triage.results = choose_results(&line, triage.inputs.campaign);
  if (!line.program)
    note("replaying with `%s` in %s", recipe_text(&triage.recipe), triage.recipe.directory);

  const char *skipped = scratch_path(SKIPPED_NAME);
  triage.skipped_list = file_create_stream(skipped);
  replay_all(&triage, jobs);
  file_close_stream(triage.skipped_list, skipped);
  bugs_identify(&triage.bugs, &triage.recipe, jobs, frames);
  for (size_t i = 0; tmin && i < triage.bugs.count; i++) {
    progress_bar("minimizing", i, triage.bugs.count);
    minimize(triage.bugs.items[i], &triage.recipe, path_in(NULL, tmin));
  }
  progress_clear();
  results_keep(triage.results, &triage.bugs, &triage.recipe, skipped);
  scratch_remove(); /* now, since a reader that stops early ends us with SIGPIPE */

  if (json)
    print_json(stdout, &triage.bugs, &triage.recipe);
  else if (sarif)
    print_sarif(stdout, &triage.bugs);
  else
    print_text(stdout, &triage.bugs);
  print_totals(json || sarif ? stderr : stdout, &triage);
  return triage.bugs.count ? VERDICT_BUGS : triage.skipped ? VERDICT_UNCONFIRMED : VERDICT_CLEAN;
}
