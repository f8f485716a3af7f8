#include "engines/libfuzzer/instance.h"

#include "engines/libfuzzer/corpus.h"
#include "engines/libfuzzer/findings.h"
#include "findings/bypass.h"
#include "target/environment.h"
#include "util/child.h"
#include "util/engine.h"
#include "util/escape.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  GATHERING_SHARE = 50, /* at most one part in this many of the time goes to it */
  OUTPUT_READ = 256 << 10,
  OUTPUT_SHOWN = 2048,
  MOST_VAIN_STARTS = 5, /* in a row */
  LEAK_FRAMES = 8,      /* enough to get past wrappers of malloc */
};

/* What the instances have in common. */
struct team {
  struct libfuzzer_plan *plan;
  struct corpus corpus;
  struct libfuzzer_findings findings;
  uint64_t next_gathering;
  unsigned long starts;
  bool is_prepared;
};

struct state {
  struct team *team;
  const char *crashes;
  uint64_t began;
  off_t log_start;      /* of the current process's output */
  struct figures past;  /* of the processes that have ended */
  unsigned vain_starts; /* processes in a row that ended with no input to blame */
  bool has_vanished;    /* one has ended without an artifact, and the user was told */
  const char *trouble;  /* why it cannot go on */
};

static bool has_results(const struct instance *instance) {
  const struct state *state = instance->state;
  return state->past.runs > 0 || folder_each(state->crashes, "*", NULL, NULL);
}

static void gather(struct team *team) {
  uint64_t began = clock_now();
  corpus_gather(&team->corpus);
  team->next_gathering = began + (clock_now() - began) * GATHERING_SHARE;
}

static void prepare(struct instance *instance) {
  struct state *state = instance->state;
  struct team *team = state->team;
  libfuzzer_plan_write(team->plan, instance);
  libfuzzer_findings_keep_all(&team->findings, state->crashes);
  state->began = clock_now();
  if (team->is_prepared) return;
  team->is_prepared = true;
  if (team->plan->seeds) corpus_add_folder(&team->corpus, team->plan->seeds);
  corpus_gather(&team->corpus);
}

struct start {
  const struct campaign *campaign;
  const struct instance *instance;
};

/* Every error must end the process, with a report in the log that is cheap to make. */
static void set_environment(const void *context) {
  const struct start *start = context;
  const struct libfuzzer_plan *plan = ((struct state *)start->instance->state)->team->plan;
  engine_detach();
  campaign_set_options(start->campaign, start->instance);
  if (plan->allows_large_requests) environment_append("RETTOKEN_OPTIONS", PAST_LARGE_REQUESTS);
  environment_force(format("abort_on_error=0:symbolize=0:log_path=stderr:handle_abort=1:"
                           "malloc_context_size=%d:detect_leaks=%d",
                           plan->leaks ? LEAK_FRAMES : 0, plan->leaks));
  environment_force("halt_on_error=1");
  /* GCC's UBSan would exit without a word to libFuzzer, which saves the input on a signal. If
   * UBSan took that signal for its own, it would remove the handler first. */
  environment_append("UBSAN_OPTIONS", "abort_on_error=1:handle_abort=0");
  if (plan->target.library_path) set_variable("LD_LIBRARY_PATH", plan->target.library_path);
}

static pid_t start(const struct campaign *campaign, struct instance *instance, int log) {
  struct state *state = instance->state;
  struct team *team = state->team;
  for (size_t i = 0; i < instance->words.count; i++) free((void *)instance->words.items[i]);
  free((void *)instance->words.items);
  instance->words =
      libfuzzer_plan_words(team->plan, instance, team->starts++, (unsigned long)state->past.runs);
  state->log_start = lseek(log, 0, SEEK_END);
  return child_start(&(struct launch){.words = instance->words.items,
                                      .errors = log,
                                      .stop_signal = SIGINT,
                                      .prepare = set_environment,
                                      .context = &(struct start){campaign, instance}});
}

/* What the latest process has printed, or the end of that, as a new string. */
static char *read_output(const struct instance *instance) {
  const struct state *state = instance->state;
  struct stat log;
  off_t size = stat(instance->log, &log) == 0 ? log.st_size : 0;
  if (!instance->log_trimmed && size >= state->log_start) size -= state->log_start;
  return file_tail(instance->log, size < OUTPUT_READ ? size : OUTPUT_READ) ?: format("%s", "");
}

static void tend(struct campaign *campaign, struct instance *instance) {
  struct team *team = ((struct state *)instance->state)->team;
  if (!instance->child) return;
  char *text = read_output(instance);
  messages_show(&campaign->messages, text);
  free(text);
  if (clock_now() >= team->next_gathering) gather(team);
}

static void add_figures(struct figures *total, const struct libfuzzer_output *output) {
  total->runs += output->runs;
  total->speed = output->speed;
  if (output->edges > total->edges) total->edges = output->edges;
  if (output->has_started) total->corpus = output->corpus;
}

/* Returns whether the next process can be expected to get further. */
static bool take_finding(struct state *state, const struct libfuzzer_output *output) {
  if (!*output->artifact) {
    state->trouble = "libFuzzer keeps ending without an input to blame";
    return false;
  }
  struct team *team = state->team;
  char *artifact = format("%s/%s", state->crashes, output->artifact);
  struct stat file;
  bool is_empty = stat(artifact, &file) == 0 && !file.st_size;
  bool further =
      !is_empty && (output->has_started ||
                    corpus_remove(&team->corpus, artifact, libfuzzer_plan_longest(team->plan)));
  libfuzzer_findings_take(&team->findings, artifact, output);
  free(artifact);
  state->trouble = !is_empty ? "the harness fails on every input that libFuzzer could start from"
                   : output->has_started
                       ? "the harness keeps failing between inputs, as in its custom mutator"
                       : "the harness fails on the empty input, which libFuzzer always runs first";
  return further;
}

static enum sequel ended(struct campaign *campaign, struct instance *instance, int status) {
  struct state *state = instance->state;
  char *text = read_output(instance);
  messages_show(&campaign->messages, text);
  struct libfuzzer_output output = libfuzzer_output_read(text);
  add_figures(&state->past, &output);
  /* The runtime ends a run quietly if it cannot go on after an ignored error, such as a fault. */
  bool was_ignored = campaign->ignores && status == 0 && output.has_started && !*output.artifact;
  state->vain_starts = was_ignored || take_finding(state, &output) ? 0 : state->vain_starts + 1;
  /* AFL++ goes past a large request that is known, so its queue is about to hold many. Each would
   * end libFuzzer again. New ones that libFuzzer finds reach AFL++ through the corpus. */
  if (bypass_is_large_request(output.report) && campaign->instances->fuzzer != instance->fuzzer)
    state->team->plan->allows_large_requests = true;
  free(text);
  unsigned long runs = state->team->plan->runs;
  if (output.is_done || (runs && state->past.runs >= (double)runs)) return SEQUEL_DONE;
  if (!*output.artifact && !was_ignored && !campaign->stopping && !state->has_vanished) {
    state->has_vanished = true;
    progress_clear();
    note("instance %s of libFuzzer ended with %s and saved no input; it starts again",
         instance->name, child_describe(status));
  }
  return state->vain_starts < MOST_VAIN_STARTS ? SEQUEL_RESTART : SEQUEL_FAILED;
}

static void explain(const struct instance *instance) {
  char *text = read_output(instance);
  const char *report = libfuzzer_output_read(text).report;
  size_t length = strlen(text);
  note("%s:", ((const struct state *)instance->state)->trouble);
  print_escaped(stderr, report ?: text + (length > OUTPUT_SHOWN ? length - OUTPUT_SHOWN : 0),
                "\n\t");
  free(text);
}

static struct figures figures_of(const struct instance *instance) {
  const struct state *state = instance->state;
  struct figures figures = state->past;
  if (instance->child) {
    char *text = read_output(instance);
    struct libfuzzer_output output = libfuzzer_output_read(text);
    add_figures(&figures, &output);
    free(text);
  }
  /* libFuzzer gives no speed in its first second, and may never get further. */
  if (!instance->child || figures.speed == 0)
    figures.speed = figures.runs * 1000 / (double)(clock_now() - state->began + 1);
  figures.hangs = folder_each(state->crashes, "timeout-*", NULL, NULL) +
                  folder_each(state->crashes, "slow-unit-*", NULL, NULL);
  figures.crashes = folder_each(state->crashes, "*", NULL, NULL) - figures.hangs;
  return figures;
}

static const struct fuzzer libfuzzer = {.name = "libFuzzer",
                                        .has_results = has_results,
                                        .prepare = prepare,
                                        .start = start,
                                        .tend = tend,
                                        .ended = ended,
                                        .explain = explain,
                                        .figures = figures_of};

void libfuzzer_make_instances(struct libfuzzer_plan *plan, struct instance *instances,
                              unsigned count) {
  if (!count) return;
  struct team *team = checked(malloc(sizeof *team));
  *team = (struct team){
      .plan = plan,
      .corpus = {.folder = libfuzzer_corpus(plan->output, plan->name), .campaign = plan->output},
      .findings = {.campaign = plan->output, .program = plan->target.program}};
  for (unsigned i = 0; i < count; i++) {
    const char *name = libfuzzer_instance_name(plan->name, i);
    const char *folder = path_in(plan->output, name);
    struct state *state = checked(malloc(sizeof *state));
    *state = (struct state){.team = team, .crashes = path_in(folder, "crashes")};
    instances[i] = (struct instance){.fuzzer = &libfuzzer,
                                     .state = state,
                                     .name = name,
                                     .folder = folder,
                                     .log = format("%s.log", folder)};
  }
}
