#include "engines/afl/instance.h"

#include "engines/afl/cmplog_choice.h"
#include "engines/afl/folders.h"
#include "engines/afl/variables.h"
#include "target/environment.h"
#include "util/child.h"
#include "util/escape.h"
#include "util/files.h"
#include "util/machine.h"
#include "util/progress.h"
#include "util/util.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LOG_SEARCHED = 8192, LOG_SHOWN = 1024, LONGEST_MESSAGE_LOG = 128 << 10 };

static bool has_results(const struct instance *instance) {
  return instance_has_results(instance->folder);
}

static void prepare(struct instance *instance) {
  /* AFL++ resumes from this cache if the file that it executes is unchanged. But that file may be
   * our loader or a script, and the coverage map also depends on the libraries. AFL_NO_FASTRESUME
   * would do as well, but older versions take it for a mistyped name. */
  unlink(format("%s/fastresume.bin", instance->folder));
  unlink(format("%s/" MESSAGE_LOG, instance->folder));
  /* In AFL_TMPDIR itself, all instances would use the same file name. */
  struct afl_state *state = instance->state;
  const char *shared = getenv("AFL_TMPDIR");
  if (shared && *shared && !(state->tmpdir = mkdtemp(format("%s/rettoken-XXXXXX", shared))))
    fail(STATUS_FAILED, "cannot write in AFL_TMPDIR, %s: %s", shared, strerror(errno));
}

struct start {
  const struct campaign *campaign;
  const struct instance *instance;
};

/* Keeps slow runs from using up the campaign. afl-fuzz would spend a second on confirming each new
 * hang, which triage does anyway. Rationing relies on its running the seeds first. */
static void limit_slow_runs(const struct afl_state *state) {
  if (!getenv("AFL_HANG_TMOUT")) set_variable("AFL_HANG_TMOUT", "100");
  if (!state->has_timeout && !getenv("AFL_NO_STARTUP_CALIBRATION"))
    environment_set_defaults("RETTOKEN_OPTIONS", "slow_runs=ration");
}

static void set_environment(const void *context) {
  const struct start *start = context;
  campaign_set_options(start->campaign, start->instance);
  afl_set_sanitizer_options();
  unsetenv("AFL_FORCE_UI");
  set_variable("AFL_NO_UI", "1");
  set_variable("AFL_SKIP_CPUFREQ", "1");
  set_variable("AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES", "1");
  const struct afl_state *state = start->instance->state;
  limit_slow_runs(state);
  environment_set_defaults("RETTOKEN_OPTIONS", "malloc_limit_once=1");
  if (state->tmpdir) set_variable("AFL_TMPDIR", state->tmpdir);
  /* afl-fuzz binds itself to any free core of the machine, even under taskset. So binding is turned
   * off if we may use only some. */
  bool confined = machine_cores() < sysconf(_SC_NPROCESSORS_ONLN);
  if (!getenv("AFL_NO_AFFINITY"))
    set_variable(confined ? "AFL_NO_AFFINITY" : "AFL_TRY_AFFINITY", "1");
  /* How often the instances exchange inputs, in minutes. At AFL's default of 30, those of a short
   * campaign would hardly ever do so. */
  unsigned duration = start->campaign->duration;
  if (!getenv("AFL_SYNC_TIME"))
    set_variable("AFL_SYNC_TIME", duration && duration <= 3600 ? "1" : "10");
}

static pid_t start(const struct campaign *campaign, struct instance *instance, int log) {
  return child_start(&(struct launch){.words = instance->words.items,
                                      .output = log,
                                      .errors = log,
                                      .stop_signal = SIGINT,
                                      .prepare = set_environment,
                                      .context = &(struct start){campaign, instance}});
}

static void show_messages(struct campaign *campaign, struct instance *instance) {
  char *log = format("%s/" MESSAGE_LOG, instance->folder),
       *text = file_head(log, LONGEST_MESSAGE_LOG);
  messages_show(&campaign->messages, text);
  free(text);
  free(log);
}

/* Some programs cannot run twice at once, and nobody has asked for the second copy. */
static bool drop_cmplog(struct instance *instance) {
  struct afl_state *state = instance->state;
  char *log = state->spare_word ? file_tail(instance->log, LOG_SEARCHED) : NULL;
  bool is_cause = log && cmplog_has_failed(log);
  free(log);
  if (!is_cause) return false;
  struct arguments *words = &instance->words;
  for (size_t i = state->spare_word; i < words->count; i++) words->items[i] = words->items[i + 1];
  words->count--;
  state->spare_word = 0;
  if (state->tmpdir) { /* afl-fuzz refuses one that still holds an input. */
    folder_remove(state->tmpdir);
    folder_make(state->tmpdir);
  }
  progress_clear();
  note("cmplog needs a second copy of the program, which did not start; instance %s goes on as "
       "with --cmplog=off",
       instance->name);
  return true;
}

static enum sequel ended(struct campaign *campaign, struct instance *instance, int status) {
  if (status && !campaign->stopping && drop_cmplog(instance)) return SEQUEL_RESTART;
  const struct afl_state *state = instance->state;
  if (state->tmpdir) folder_remove(state->tmpdir);
  return status ? SEQUEL_FAILED : SEQUEL_DONE;
}

/* Takes out colours, and what afl-fuzz sends to put a terminal back. */
static void strip_controls(char *text) {
  for (const char *in = text; *in; in++) {
    if (*in == '\033' && in[1] && in[2])
      in += in[1] == '[' ? 2 + strspn(in + 2, "0123456789;?") : 2;
    else if (*in != '\017' && *in != '\016')
      *text++ = *in;
    if (!*in) break;
  }
  *text = 0;
}

/* Shows why afl-fuzz failed: its log from the first line that starts with [-], or else the end. */
static void show_failure(const struct instance *instance) {
  char *text = file_tail(instance->log, LOG_SEARCHED);
  if (!text) return;
  strip_controls(text);
  size_t length = strlen(text);
  const char *complaint = strstr(text, "[-] ");
  print_escaped(stderr, complaint ?: text + (length > LOG_SHOWN ? length - LOG_SHOWN : 0), "\n\t");
  free(text);
}

const struct fuzzer afl_fuzzer = {.name = "afl-fuzz",
                                  .has_results = has_results,
                                  .prepare = prepare,
                                  .start = start,
                                  .tend = show_messages,
                                  .ended = ended,
                                  .explain = show_failure,
                                  .figures = afl_figures};
