#include "commands/fuzz/fuzz.h"

#include "campaign/campaign.h"
#include "commands/fuzz/engines.h"
#include "commands/fuzz/folder.h"
#include "commands/fuzz/ignore.h"
#include "commands/fuzz/memory_limit.h"
#include "commands/triage/triage.h"
#include "engines/afl/folders.h"
#include "engines/afl/options.h"
#include "engines/afl/preflight.h"
#include "engines/libfuzzer/program.h"
#include "findings/suspects.h"
#include "options/cmdline.h"
#include "options/fuzz_syntax.h"
#include "target/environment.h"
#include "target/run_options.h"
#include "util/child.h"
#include "util/files.h"
#include "util/machine.h"
#include "util/util.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_JOBS = 512, LONGEST_DURATION = 10 * 365 * 24 * 3600 };

/* How long the closing triage gives suspects to Memcheck. */
enum { CONFIRM_SECONDS = 120 };

/* One run of `rettoken fuzz`. A campaign has a further one each time that it is resumed. */
struct session {
  struct cmdline line;
  struct command command;
  struct afl_plan plan;
  const char *earlier_inputs; /* NULL unless the campaign is resumed */
  struct campaign_choices choices;
  const char *ignored; /* the text of the ignore file, or NULL */
  struct campaign campaign;
};

static struct afl_plan start_plan(const struct cmdline *line) {
  struct afl_plan plan = {.output = line->given[FUZZ_OUTPUT],
                          .name = cmdline_text(line, FUZZ_NAME),
                          .seeds = line->given[FUZZ_SEEDS],
                          .extra = line->operands,
                          .cmplog = cmdline_text(line, FUZZ_CMPLOG),
                          .jobs = cmdline_number(line, FUZZ_JOBS, MOST_JOBS)};
  afl_plan_check_options(&plan, line->given[FUZZ_NAME]);
  if (!plan.output || !line->program)
    fail(STATUS_USAGE, "no %s; write rettoken fuzz %s", plan.output ? "program" : "output folder",
         fuzz_syntax.usage);
  if (*plan.output == '-') plan.output = format("./%s", plan.output);
  if (plan.seeds && is_one_of(plan.seeds, "-")) plan.seeds = NULL;
  const char *mistake = environment_mistake();
  if (mistake) fail(STATUS_USAGE, "RETTOKEN_OPTIONS: %s", mistake);
  require_readable(plan.output);
  const char *first = path_in(plan.output, plan.name);
  require_readable(first);
  require_readable(path_in(first, "queue"));
  return plan;
}

static void require_seeds(const struct afl_plan *plan) {
  if (!plan->seeds)
    fail(STATUS_USAGE, "%s/%s holds nothing to resume; name a folder of first inputs with -i",
         plan->output, plan->name);
  require_readable(plan->seeds);
  if (!is_folder(plan->seeds))
    fail(STATUS_USAGE, "%s is not a folder; -i takes a folder of first inputs", plan->seeds);
}

/* The last value of an option of `rettoken run` that the campaign carries out itself, or NULL. */
static const char *take_over(struct command *command, const char *key) {
  const char *last = NULL;
  for (const char *value; (value = command_remove_option(command, key));) last = value;
  return last;
}

/* The key engine would turn every replay into a campaign of libFuzzer's. */
static const char *choose_engine(struct session *session) {
  const char *key = take_over(&session->command, "engine");
  if (environment_options().engine == ENGINE_LIBFUZZER) {
    key = key ?: "libfuzzer";
    environment_append("RETTOKEN_OPTIONS", "engine=auto");
  }
  return session->line.given[FUZZ_ENGINE] ?: key ?: "auto";
}

static void choose_memory_limit(struct session *session) {
  struct campaign_choices *choices = &session->choices;
  const char *key = take_over(&session->command, "hard_rss_limit_mb");
  const char *given = session->line.given[FUZZ_MEMORY_LIMIT] ?: key;
  unsigned variable = environment_options().hard_rss_limit_mb;
  if (given || variable) {
    choices->memory_limit_mb = given ? memory_limit_parse(given) : variable;
    choices->has_memory_limit = true;
  } else if (!choices->has_memory_limit) {
    choices->memory_limit_mb = memory_limit_default(session->plan.jobs);
  }
}

static void choose_leaks(struct session *session) {
  const char *key = take_over(&session->command, "detect_leaks");
  if (key) session->choices.leaks = is_one_of(key, "1|true|yes");
  if (session->line.given[FUZZ_LEAKS]) session->choices.leaks = true;
}

static void choose_timeout(struct session *session) {
  struct arguments *extra = &session->plan.extra;
  const char *given = afl_option_value(extra->items, 't');
  if (given) {
    session->choices.timeout_ms = strtoul(given, NULL, 10);
  } else if (session->choices.timeout_ms) {
    arguments_add(extra, format("-t%lu", session->choices.timeout_ms));
  }
}

static void choose_ignored(struct session *session) {
  struct arguments sources = {0};
  struct options user = environment_options();
  if (*user.ignore) arguments_add(&sources, user.ignore);
  for (const char *source; (source = command_remove_option(&session->command, "ignore"));)
    arguments_add(&sources, source);
  session->ignored = ignore_collect(session->plan.output, &sources);
}

/* A campaign that is resumed keeps its options. Otherwise its server would start for real, its
 * files would stay, or its libraries would go untraced. */
static void choose_run_options(struct session *session) {
  struct command *command = &session->command;
  struct arguments *options = &command->run_options, *kept = &session->choices.run_options;
  const char *socket = take_over(command, "socket"), *files = take_over(command, "files");
  if (options->count || command->loader) *kept = (struct arguments){0};
  bool is_kept = kept->count;
  for (size_t i = 0; !is_kept && i < options->count; i++) arguments_add(kept, options->items[i]);
  for (size_t i = 0; is_kept && i < kept->count; i++) {
    note("going on with %s, as when the campaign last ran", kept->items[i]);
    arguments_add(options, kept->items[i]);
  }
  const char *first = path_in(session->plan.output, session->plan.name);
  bool resuming = instance_has_results(first);
  socket = run_take_socket(socket ?: session->line.given[FUZZ_SOCKET]);
  if (!socket && resuming) socket = instance_socket(first);
  if (socket) arguments_add(options, format("--socket=%s", socket));
  files = files ?: session->line.given[FUZZ_FILES];
  if (!files && resuming && instance_discards_files(first)) files = "discard";
  if (run_take_files(files)) arguments_add(options, "--files=discard");
}

/* The limits and the known bugs are the runtime's work. */
static void drop_runtime_choices(struct session *session) {
  const char *name = *session->command.program;
  struct campaign_choices *choices = &session->choices;
  if (session->ignored)
    fail(STATUS_USAGE,
         "only rettoken's runtime can ignore errors; build %s with rettoken-gcc, or "
         "leave out --ignore and remove %s/" IGNORE_FILE,
         name, session->plan.output);
  if (choices->has_memory_limit && choices->memory_limit_mb)
    note("the memory limit has no effect on %s; afl-fuzz has one of its own, -m", name);
  if (!choices->has_memory_limit) choices->memory_limit_mb = 0;
}

static const char *suspects_folder(const char *output) {
  struct options user = environment_options();
  return *user.suspects ? format("%s", user.suspects) : format("%s/" SUSPECTS_FOLDER, output);
}

/* Settles what the options leave open, and writes nothing. */
static void make_plan(struct session *session) {
  struct afl_plan *plan = &session->plan;
  struct command *command = &session->command;
  command_take_program(command, session->line.program);
  if ((session->earlier_inputs = engines_earlier_inputs(plan))) {
    session->choices = choices_read(plan->output);
    output_restore_library_path(plan->output);
  }
  const char *engine = choose_engine(session);
  choose_memory_limit(session);
  choose_leaks(session);
  choose_timeout(session);
  choose_ignored(session);
  choose_run_options(session);
  command_complete(command);
  if (!command->has_runtime) drop_runtime_choices(session);
  session->choices.wrapper = command->target.wrapper;
  plan->command = command->words;
  plan->program = command->target.program;
  if (!session->earlier_inputs) require_seeds(plan);
  engines_make_instances(&session->campaign, plan, command, &session->choices,
                         engines_share(engine, plan, command));
  session->campaign.suspects = suspects_folder(plan->output);
}

/* The keys that carry out the campaign's choices. A harness is held to libFuzzer's rule, that a
 * request for more than the limit is an error even if the memory is never used. */
static const char *runtime_options(const struct session *session, const char *ignore_file) {
  unsigned long limit = session->choices.memory_limit_mb;
  const char *pairs = format("hard_rss_limit_mb=%lu", limit);
  if (harness_read(session->plan.program).is_harness && !environment_options().malloc_limit_mb)
    pairs = format("%s:malloc_limit_mb=%lu", pairs, limit);
  return ignore_file ? format("%s:%s", pairs, environment_pair("ignore", ignore_file)) : pairs;
}

/* Counting costs each run a system call, so only a campaign that ignores errors asks for it. Only
 * a fork server counts, so that leaves the first `count` instances. */
static void count_ignored_errors(struct campaign *campaign, unsigned count) {
  struct options user = environment_options();
  if (*user.stats && count) campaign->instances->stats = format("%s", user.stats);
  for (unsigned i = 0; !*user.stats && i < count; i++) {
    struct instance *instance = &campaign->instances[i];
    instance->stats = path_in(NULL, format("%s.stats", instance->folder));
    unlink(instance->stats);
  }
}

/* Tries the command before it writes to the output folder, so that a command that is refused leaves
 * no new folder, and changes no record in an old one. */
static void prepare_folder(struct session *session) {
  const struct afl_plan *plan = &session->plan;
  struct campaign_choices *choices = &session->choices;
  int claim = is_folder(plan->output) ? output_claim(plan->output) : -1;
  const char *draft = session->ignored ? scratch_path(IGNORE_FILE) : NULL;
  if (draft) file_write(draft, session->ignored);
  preflight(plan, session->earlier_inputs ?: plan->seeds, runtime_options(session, draft));
  output_record_place(plan->output, claim < 0 ? output_claim(plan->output) : claim);
  if (session->ignored) {
    choices->ignore = path_in(NULL, path_in(plan->output, IGNORE_FILE));
    file_write(choices->ignore, session->ignored);
    session->campaign.ignores = true;
    count_ignored_errors(&session->campaign, plan->jobs);
  }
  choices_write(plan->output, choices);
  session->campaign.options = runtime_options(session, choices->ignore);
}

static const char *describe_instances(const struct session *session) {
  unsigned count = session->campaign.count, afl = session->plan.jobs;
  return format("%u instance%s%s", count, plural(count),
                afl == count ? ""
                : afl        ? format(" (%u of AFL++, %u of libFuzzer)", afl, count - afl)
                             : " of libFuzzer");
}

static void announce(const struct session *session) {
  const struct afl_plan *plan = &session->plan;
  const struct campaign *campaign = &session->campaign;
  const char *troubles[] = {machine_core_pattern_trouble(), machine_governor_trouble()};
  for (size_t i = 0; i < LENGTH_OF(troubles); i++)
    if (troubles[i]) note("%s. Going on without changing it.", troubles[i]);
  if (campaign->count > machine_cores())
    note("%u instances will take turns on %u core%s", campaign->count, machine_cores(),
         plural(machine_cores()));
  if (session->ignored)
    note("runs go on after errors at the places in %s/" IGNORE_FILE, plan->output);
  note("%s the campaign in %s with %s%s; Ctrl-C ends it and keeps all results",
       session->earlier_inputs ? "resuming" : "starting", plan->output, describe_instances(session),
       campaign->duration ? format(" for %u s", campaign->duration) : "");
  if (session->earlier_inputs && plan->seeds)
    note("instances that resume go on from their queues, and do not read %s again", plan->seeds);
}

static bool has_results(const struct campaign *campaign) {
  for (unsigned i = 0; i < campaign->count; i++)
    if (campaign->instances[i].fuzzer->has_results(&campaign->instances[i])) return true;
  return false;
}

static void require_results(const struct campaign *campaign) {
  if (has_results(campaign)) return;
  const char *fuzzer = campaign->instances->fuzzer->name;
  const struct arguments *messages = &campaign->messages.seen;
  if (!campaign->failed)
    fail(STATUS_FAILED, "the campaign ended before %s had run the seeds", fuzzer);
  if (messages->count)
    fail(STATUS_FAILED, "%s did not start, and the runtime last said: %s", fuzzer,
         messages->items[messages->count - 1]);
  fail(STATUS_FAILED, "%s did not start; `rettoken doctor` may say why", fuzzer);
}

static int close_with_triage(const struct session *session) {
  const struct campaign *campaign = &session->campaign;
  int status = triage_after_campaign(
      (char *[]){format("-j%u", campaign->count), format("--confirm-time=%d", CONFIRM_SECONDS),
                 (char *)session->plan.output, session->choices.leaks ? "--leaks" : NULL, NULL});
  return campaign->failed && status != STATUS_BUGS ? STATUS_TROUBLE : status;
}

int fuzz_command(char **words) {
  failure_status = STATUS_TROUBLE;
  struct session session = {0};
  struct campaign *campaign = &session.campaign;
  words = command_take_options(&session.command, words);
  if (!cmdline_parse(&session.line, &fuzz_syntax, words)) return 0;
  campaign->duration = cmdline_number(&session.line, FUZZ_DURATION, LONGEST_DURATION);
  session.plan = start_plan(&session.line);
  child_init();
  make_plan(&session);
  prepare_folder(&session);
  announce(&session);
  campaign_run(campaign);
  if (campaign->stop_signal && campaign->stop_signal != SIGINT) {
    note("stopped; `rettoken triage %s` lists the bugs so far", session.plan.output);
    return 128 + campaign->stop_signal;
  }
  require_results(campaign);
  note("%s", campaign_status(campaign));
  return close_with_triage(&session);
}
