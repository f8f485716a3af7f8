#include "commands/triage/triage.h"

#include "commands/triage/confirm.h"
#include "commands/triage/inputs.h"
#include "commands/triage/kept.h"
#include "commands/triage/results.h"
#include "engines/afl/folders.h"
#include "engines/afl/recover.h"
#include "engines/afl/tmin.h"
#include "findings/print.h"
#include "options/cmdline.h"
#include "options/triage_syntax.h"
#include "replay/smoke_test.h"
#include "target/environment.h"
#include "target/run_options.h"
#include "util/child.h"
#include "util/files.h"
#include "util/machine.h"
#include "util/progress.h"
#include "util/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOBS = 512, LONGEST_TIMEOUT = 24 * 3600 * 1000, NAMED_PER_OUTCOME = 20 };

/* An input that was expected to fail, but only logged a suspect. It counts as not reproduced if
 * that suspect turns out to be harmless. */
struct pending {
  const struct suspect_input *item;
  char *input, *reason;
};

struct triage {
  struct inputs inputs;
  struct invocation invocation;
  struct bugs bugs;
  struct suspect_inputs suspect_inputs;
  struct smoke_test smoke;
  struct pending *pending;
  size_t pending_count;
  const char *results; /* NULL if nothing can be kept */
  FILE *skipped_list;
  size_t done, skipped, reports_set_aside, outcomes[OUTCOME_UNREADABLE + 1];
};

static void skip(struct triage *triage, const char *input, enum outcome outcome,
                 const char *reason) {
  triage->skipped++;
  say(triage->skipped_list, "%s: %s", input, reason);
  size_t count = ++triage->outcomes[outcome];
  if (count <= NAMED_PER_OUTCOME || !triage->results) {
    progress_clear();
    note("skipped %s: %s", input, reason);
  } else if (count == NAMED_PER_OUTCOME + 1) {
    progress_clear();
    note("more like that are named only in %s/" SKIPPED_NAME, triage->results);
  }
}

static void take_replay(const struct replay *replay, void *context) {
  struct triage *triage = context;
  progress_bar("replaying", ++triage->done, triage->inputs.count);
  smoke_test_count(&triage->smoke, replay);
  if (replay->outcome == OUTCOME_FINDING) {
    triage->outcomes[OUTCOME_FINDING]++;
    bugs_add(&triage->bugs, replay);
    /* If it logged suspects too, an uninitialised value may be the real cause, so have it
     * confirmed. A campaign has saved such inputs as suspects already. */
    if (*replay->suspects && !triage->inputs.instance)
      suspect_inputs_add(&triage->suspect_inputs, replay->input);
    return;
  }
  bool clean = replay->outcome == OUTCOME_CLEAN;
  const struct suspect_input *item =
      clean && *replay->suspects ? suspect_inputs_add(&triage->suspect_inputs, replay->input)
                                 : NULL;
  if (replay->tag == INPUT_CORPUS && clean) return;
  char *reason = replay_reason(replay, &triage->invocation);
  if (item) {
    triage->pending =
        checked(reallocarray(triage->pending, triage->pending_count + 1, sizeof(struct pending)));
    triage->pending[triage->pending_count++] =
        (struct pending){item, checked(strdup(replay->input)), reason};
    return;
  }
  skip(triage, replay->input, replay->outcome, reason);
  free(reason);
}

static void replay_all(struct triage *triage, unsigned jobs) {
  struct pool *pool = pool_open(&triage->invocation, jobs, REPLAY_PLAIN, take_replay, triage);
  pool_watch(pool, &triage->smoke.watch);
  enum input_role role;
  for (const char *input; (input = inputs_next(&triage->inputs, &role));) {
    if (role == INPUT_SUSPECT)
      suspect_inputs_add(&triage->suspect_inputs, input);
    else
      pool_submit(pool, input, role);
  }
  pool_drain(pool);
  progress_clear();
}

/* Fails if the replays have checked nothing. An error that they did meet is listed all the same. */
static void require_checks(struct triage *triage, bool after_campaign) {
  struct smoke_test *smoke = &triage->smoke;
  if (!smoke->runs && triage->suspect_inputs.count)
    smoke_test_try(smoke, triage->suspect_inputs.items[0]->input);
  const char *complaint = smoke_test_complaint(smoke);
  if (!complaint) return;
  if (!triage->bugs.count && (!after_campaign || smoke->unloaded))
    fail(STATUS_FAILED, "%s", complaint);
  note("warning: %s", complaint);
}

static void set_report_aside(const char *report, const char *reason, void *context) {
  struct triage *triage = context;
  triage->skipped++;
  say(triage->skipped_list, "%s: %s", report, reason);
  if (++triage->reports_set_aside <= NAMED_PER_OUTCOME || !triage->results)
    note("skipped %s: %s", report, reason);
}

static void add_kept_reports(struct triage *triage, bool named, unsigned jobs) {
  struct bugs *bugs = &triage->bugs;
  size_t before = bugs_seen(bugs);
  kept_add_bugs(&(struct kept){&triage->inputs.reports, &triage->invocation, named, jobs,
                               set_report_aside, triage},
                bugs);
  triage->outcomes[OUTCOME_FINDING] += bugs_seen(bugs) - before;
}

static void confirm_all(struct triage *triage, unsigned jobs, unsigned seconds) {
  const struct suspect_inputs *suspect_inputs = &triage->suspect_inputs;
  size_t late = confirm_suspects(&(struct confirm_request){
      &triage->suspect_inputs, &triage->bugs, &triage->invocation, triage->results, jobs, seconds});
  const char *campaign = triage->inputs.campaign;
  if (late)
    note("Memcheck stopped after %u s, with %zu suspect%s to go; `rettoken triage%s%s` goes on "
         "from there",
         seconds, late, plural(late), campaign ? " " : "", campaign ?: "");
  for (size_t i = 0; i < triage->pending_count; i++) {
    const struct pending *pending = &triage->pending[i];
    if (pending->item->state == SUSPECT_HARMLESS)
      skip(triage, pending->input, OUTCOME_CLEAN, pending->reason);
  }
  for (size_t i = 0; i < suspect_inputs->count; i++) {
    const struct suspect_input *item = suspect_inputs->items[i];
    triage->done += !item->unnamed;
    triage->outcomes[OUTCOME_FINDING] += item->state == SUSPECT_CONFIRMED;
    if (item->state != SUSPECT_UNCONFIRMED) continue;
    triage->skipped++;
    say(triage->skipped_list, "%s: unconfirmed suspect: %s", item->input, item->reason);
  }
}

/* Adds the suspects of a campaign that kept them elsewhere, with the key `suspects`. That key may
 * be in the campaign's command, so call this once the invocation is known. */
static void gather_moved_suspects(struct triage *triage) {
  struct options user = environment_options();
  if (triage->inputs.campaign && *user.suspects)
    inputs_add_suspects(&triage->inputs, path_in(triage->invocation.directory, user.suspects));
}

static void gather_inputs(struct inputs *inputs, const struct cmdline *line) {
  if (!line->operands.count && !line->given[TRIAGE_LIST])
    fail(STATUS_USAGE, "nothing to replay; write rettoken triage OUTPUT-FOLDER, or rettoken triage "
                       "FILE... -- PROGRAM [ARGUMENT]...");
  inputs->whole_queue = line->given[TRIAGE_LEAKS];
  for (size_t i = 0; i < line->operands.count; i++) inputs_add(inputs, line->operands.items[i]);
  if (line->given[TRIAGE_LIST]) inputs_add_list(inputs, line->given[TRIAGE_LIST]);
}

static struct invocation choose_invocation(const struct cmdline *line, const char *instance) {
  unsigned timeout = cmdline_number(line, TRIAGE_TIMEOUT, LONGEST_TIMEOUT);
  const char *file = line->given[TRIAGE_FILE];
  struct invocation invocation = {.words = line->program,
                                  .fixed_file = file ? path_in(NULL, file) : NULL,
                                  .extension = line->given[TRIAGE_EXTENSION],
                                  .socket = line->given[TRIAGE_SOCKET],
                                  .timeout = timeout,
                                  .leaks = line->given[TRIAGE_LEAKS]};
  if (!line->program && !instance)
    fail(STATUS_USAGE, "these inputs are not in an output folder of AFL++, which would record the "
                       "command; add -- PROGRAM [ARGUMENT]...");
  if (!line->program) invocation_recover(&invocation, instance);
  /* Another build of a campaign's server needs the socket too. */
  if (instance && !run_take_socket(NULL)) run_take_socket(instance_socket(instance));
  if (instance && instance_discards_files(instance)) run_take_files("discard");
  if (line->given[TRIAGE_TIMEOUT]) invocation.timeout = timeout;
  if (invocation.extension && strchr(invocation.extension, '/'))
    fail(STATUS_USAGE, "the extension '%s' holds a slash", invocation.extension);
  invocation_complete(&invocation);
  run_take_files(line->given[TRIAGE_FILES]);
  return invocation;
}

/* The folder for the results. NULL if the default one cannot be written, so that a read-only
 * campaign can still be triaged. */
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

static void require_inputs(const struct inputs *inputs) {
  if (!inputs->list && !inputs->reports.count)
    fail(STATUS_FAILED, "there is no input to replay; name an output folder of AFL++, or a folder "
                        "or list that holds inputs");
}

static void print_totals(FILE *out, const struct triage *triage) {
  static const char *const labels[] = {[OUTCOME_CLEAN] = "not reproduced",
                                       [OUTCOME_HANG] = "hanging",
                                       [OUTCOME_EMPTY] = "empty",
                                       [OUTCOME_UNREADABLE] = "unreadable"};
  size_t bugs = triage->bugs.count, failing = triage->outcomes[OUTCOME_FINDING];
  if (bugs)
    fprintf(out, "%zu bug%s in %zu failing input%s", bugs, plural(bugs), failing, plural(failing));
  else
    fprintf(out, "No bugs in %zu input%s", triage->done, plural(triage->done));
  for (size_t i = OUTCOME_CLEAN; i < LENGTH_OF(labels); i++)
    if (triage->outcomes[i]) fprintf(out, "; %zu %s", triage->outcomes[i], labels[i]);
  size_t unreproduced = 0;
  for (size_t i = 0; i < bugs; i++) unreproduced += triage->bugs.items[i]->unreproduced;
  if (unreproduced)
    fprintf(out, "; %zu bug%s seen only while fuzzing", unreproduced, plural(unreproduced));
  if (triage->reports_set_aside)
    fprintf(out, "; %zu kept report%s skipped", triage->reports_set_aside,
            plural(triage->reports_set_aside));
  size_t harmless = suspect_inputs_count(&triage->suspect_inputs, SUSPECT_HARMLESS);
  size_t unconfirmed = suspect_inputs_count(&triage->suspect_inputs, SUSPECT_UNCONFIRMED);
  if (harmless) fprintf(out, "; %zu harmless suspect%s", harmless, plural(harmless));
  if (unconfirmed) fprintf(out, "; %zu unconfirmed suspect%s", unconfirmed, plural(unconfirmed));
  fputs(".\n", out);
}

static int run_triage(char **words, bool after_campaign) {
  failure_status = STATUS_TROUBLE;
  struct cmdline line;
  if (!cmdline_parse(&line, &triage_syntax, words)) return 0;
  bool json = line.given[TRIAGE_JSON], sarif = line.given[TRIAGE_SARIF];
  if (json && sarif)
    fail(STATUS_USAGE, "choose --json or --sarif; the results folder gets both in any case");
  unsigned jobs = cmdline_number(&line, TRIAGE_JOBS, MOST_JOBS) ?: machine_cores();
  unsigned frames = cmdline_number(&line, TRIAGE_FRAMES, MAX_SIGNATURE_FRAMES);
  unsigned seconds = cmdline_number(&line, TRIAGE_CONFIRM_TIME, LONGEST_TIMEOUT / 1000);
  const char *tmin = line.given[TRIAGE_MINIMIZE] ? tmin_require() : NULL;

  child_init();
  struct triage triage = {.bugs.frames = frames};
  gather_inputs(&triage.inputs, &line);
  triage.invocation = choose_invocation(&line, triage.inputs.instance);
  triage.smoke.invocation = &triage.invocation;
  gather_moved_suspects(&triage);
  require_inputs(&triage.inputs);
  triage.results = choose_results(&line, triage.inputs.campaign);
  if (!line.program)
    note("replaying with `%s` in %s", invocation_text(&triage.invocation),
         triage.invocation.directory);

  const char *skipped = scratch_path(SKIPPED_NAME);
  triage.skipped_list = file_create_stream(skipped);
  replay_all(&triage, jobs);
  confirm_all(&triage, jobs, seconds);
  bugs_identify(&triage.bugs, &triage.invocation, jobs);
  require_checks(&triage, after_campaign);
  add_kept_reports(&triage, line.program != NULL, jobs);
  file_close_stream(triage.skipped_list, skipped);
  for (size_t i = 0; tmin && i < triage.bugs.count; i++) {
    progress_bar("minimizing", i, triage.bugs.count);
    minimize(triage.bugs.items[i], &triage.invocation, path_in(NULL, tmin));
  }
  progress_clear();
  struct unconfirmed_groups unconfirmed = suspect_inputs_unconfirmed(&triage.suspect_inputs);
  results_keep(triage.results, &triage.bugs, &unconfirmed, &triage.invocation, skipped);
  scratch_remove(); /* now, since a reader that stops early ends us with SIGPIPE */

  if (json)
    print_json(stdout, &triage.bugs, &unconfirmed, &triage.invocation);
  else if (sarif)
    print_sarif(stdout, &triage.bugs, &unconfirmed);
  else
    print_text(stdout, &triage.bugs, &unconfirmed);
  print_totals(json || sarif ? stderr : stdout, &triage);
  return triage.bugs.count ? STATUS_BUGS : triage.skipped ? STATUS_UNCONFIRMED : STATUS_CLEAN;
}

int triage_command(char **words) { return run_triage(words, false); }
int triage_after_campaign(char **words) { return run_triage(words, true); }
