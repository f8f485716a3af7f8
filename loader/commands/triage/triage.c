/* From the command line to a request. run.c carries that out. */
#include "commands/triage/triage.h"

#include "commands/triage/memory.h"
#include "engines/afl/folders.h"
#include "engines/afl/recover.h"
#include "engines/afl/tmin.h"
#include "findings/signature.h"
#include "options/cmdline.h"
#include "options/triage_syntax.h"
#include "target/environment.h"
#include "target/run_options.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <string.h>

enum { MOST_JOBS = 512, LONGEST_TIMEOUT = 24 * 3600 * 1000 };

static void gather_inputs(struct inputs *inputs, const struct cmdline *line) {
  if (!line->operands.count && !line->given[TRIAGE_LIST])
    fail(STATUS_USAGE, "nothing to replay; write rettoken triage OUTPUT-FOLDER, or rettoken triage "
                       "FILE... -- PROGRAM [ARGUMENT]...");
  inputs->whole_queue = line->given[TRIAGE_LEAKS];
  for (size_t i = 0; i < line->operands.count; i++) inputs_add(inputs, line->operands.items[i]);
  if (line->given[TRIAGE_LIST]) inputs_add_list(inputs, line->given[TRIAGE_LIST]);
}

/* Adds the suspects of a campaign that kept them elsewhere, with the key `suspects`. That key may
 * be in the campaign's command, so call this once the invocation is known. */
static void gather_moved_suspects(struct inputs *inputs, const struct invocation *invocation) {
  struct options user = environment_options();
  if (inputs->campaign && *user.suspects)
    inputs_add_suspects(inputs, path_in(invocation->directory, user.suspects));
}

/* Where a folder was closed to us, that is the likely reason why something is missing. */
static void blame_unreadable(const struct inputs *inputs) {
  if (inputs->unreadable)
    fail(STATUS_FAILED,
         "the folder %s is unreadable (%s); run triage as its owner, or change its "
         "permissions",
         inputs->unreadable, strerror(inputs->unreadable_error));
}

static void require_inputs(const struct inputs *inputs, bool after_campaign) {
  if (inputs->added > inputs->unreadable_count || inputs->reports.count) return;
  blame_unreadable(inputs);
  if (!after_campaign)
    fail(STATUS_FAILED, "there is no input to replay; name a campaign's output folder, or a folder "
                        "or list that holds inputs");
}

static struct invocation choose_invocation(const struct cmdline *line,
                                           const struct inputs *inputs) {
  unsigned timeout = cmdline_number(line, TRIAGE_TIMEOUT, LONGEST_TIMEOUT);
  const char *file = line->given[TRIAGE_FILE], *instance = inputs->instance;
  struct invocation invocation = {.words = line->program,
                                  .fixed_file = file ? path_in(NULL, file) : NULL,
                                  .extension = line->given[TRIAGE_EXTENSION],
                                  .socket = line->given[TRIAGE_SOCKET],
                                  .timeout = timeout,
                                  .leaks = line->given[TRIAGE_LEAKS] || inputs->has_leaks};
  if (!line->program && !instance) {
    blame_unreadable(inputs);
    fail(STATUS_USAGE, "these inputs are not in a campaign's output folder, which would record the "
                       "command; add -- PROGRAM [ARGUMENT]...");
  }
  if (!line->program) invocation_recover(&invocation, instance);
  /* Another build of a campaign's server needs the socket too. */
  if (instance && !run_take_socket(NULL)) run_take_socket(instance_socket(instance));
  if (instance && instance_discards_files(instance)) run_take_files("discard");
  if (2 * inputs->settings.timeout_ms > invocation.timeout)
    invocation.timeout = 2 * inputs->settings.timeout_ms;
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
  if (given || line->given[TRIAGE_MINIMIZE] || folder_make(folder)) return folder;
  note("cannot write to %s: %s; to keep the reports, name a folder with -o", folder,
       strerror(errno));
  return NULL;
}

static unsigned choose_memory_limit(const struct cmdline *line) {
  const char *given = line->given[TRIAGE_MEMORY_LIMIT];
  if (given && is_one_of(given, "none|0")) return NO_MEMORY_LIMIT;
  return cmdline_number(line, TRIAGE_MEMORY_LIMIT, HIGHEST_MEMORY_LIMIT);
}

static struct triage_request read_options(const struct cmdline *line) {
  bool json = line->given[TRIAGE_JSON], sarif = line->given[TRIAGE_SARIF];
  if (json && sarif)
    fail(STATUS_USAGE, "choose --json or --sarif; the results folder gets both in any case");
  return (struct triage_request){
      .format = json    ? FORMAT_JSON
                : sarif ? FORMAT_SARIF
                        : FORMAT_TEXT,
      .ignore = line->given[TRIAGE_IGNORE],
      .baseline = line->given[TRIAGE_BASELINE],
      .jobs = cmdline_number(line, TRIAGE_JOBS, MOST_JOBS),
      .frames = cmdline_number(line, TRIAGE_FRAMES, MAX_SIGNATURE_FRAMES),
      .confirm_seconds = cmdline_number(line, TRIAGE_CONFIRM_TIME, LONGEST_TIMEOUT / 1000),
      .memory_limit_mb = choose_memory_limit(line),
      .tmin = line->given[TRIAGE_MINIMIZE] ? tmin_require() : NULL,
      .all_hangs = line->given[TRIAGE_ALL_HANGS],
      .timeout_is_chosen = line->given[TRIAGE_TIMEOUT],
      .program_is_named = line->program};
}

/* --ignore may be given several times. Returns the words with one such option for all of them. */
static char **join_ignores(char **words) {
  struct arguments joined = {0};
  size_t first = 0; /* one more than its place */
  for (bool in_options = true; *words; words++) {
    in_options &= !is_one_of(*words, "--");
    const char *value = in_options ? after(*words, "--ignore=") : NULL;
    if (in_options && is_one_of(*words, "--ignore") && words[1] && !after(words[1], "--"))
      value = *++words;
    if (value && first) {
      joined.items[first - 1] = format("%s,%s", joined.items[first - 1], value);
      continue;
    }
    arguments_add(&joined, value ? format("--ignore=%s", value) : *words);
    if (value) first = joined.count;
  }
  return joined.items ? (char **)joined.items : words;
}

static int run_command(char **words, bool after_campaign) {
  failure_status = STATUS_TROUBLE;
  struct cmdline line;
  if (!cmdline_parse(&line, &triage_syntax, join_ignores(words))) return 0;
  struct triage_request request = read_options(&line);

  child_init();
  struct inputs inputs = {0};
  gather_inputs(&inputs, &line);
  struct invocation invocation = choose_invocation(&line, &inputs);
  gather_moved_suspects(&inputs, &invocation);
  require_inputs(&inputs, after_campaign);
  request.inputs = &inputs;
  request.invocation = &invocation;
  request.results = choose_results(&line, inputs.campaign);
  request.command_checked = after_campaign;
  if (!line.program)
    note("replaying with `%s` in %s", invocation_text(&invocation), invocation.directory);
  struct triage_result result = triage_run(&request);
  return result.bugs ? STATUS_BUGS : result.skipped ? STATUS_UNCONFIRMED : STATUS_CLEAN;
}

int triage_command(char **words) { return run_command(words, false); }
int triage_after_campaign(char **words) { return run_command(words, true); }
