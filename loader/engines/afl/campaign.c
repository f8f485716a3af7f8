#include "engines/afl/campaign.h"

#include "engines/afl/folders.h"
#include "engines/afl/variables.h"
#include "util/child.h"
#include "util/escape.h"
#include "util/files.h"
#include "util/machine.h"
#include "util/progress.h"
#include "util/util.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
  TICK_MS = 1000,
  PLAIN_STATUS_MS = 60 * 1000, /* where stderr is no terminal */
  STOP_GRACE_MS = 30 * 1000,
  LONGEST_LOG = 4 << 20,
  LOG_SEARCHED = 8192,
  LOG_SHOWN = 1024,
  LONGEST_MESSAGE_LOG = 128 << 10,
};

struct start {
  const struct campaign *campaign;
  const struct instance *instance;
};

static void prepare(const void *context) {
  const struct start *start = context;
  afl_set_sanitizer_options();
  unsetenv("AFL_FORCE_UI");
  set_variable("AFL_NO_UI", "1");
  set_variable("AFL_SKIP_CPUFREQ", "1");
  set_variable("AFL_I_DONT_CARE_ABOUT_MISSING_CRASHES", "1");
  if (start->instance->tmpdir) set_variable("AFL_TMPDIR", start->instance->tmpdir);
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

static void start_instance(struct campaign *campaign, struct instance *instance) {
  /* AFL++ resumes from this cache if the file that it executes is unchanged. But that file may be
   * our loader or a script, and the coverage map also depends on the libraries. AFL_NO_FASTRESUME
   * would do as well, but older versions take it for a mistyped name. */
  unlink(format("%s/fastresume.bin", instance->folder));
  unlink(format("%s/" MESSAGE_LOG, instance->folder));
  int log = file_create(instance->log);
  instance->child = child_start(&(struct launch){.words = instance->words.items,
                                                 .output = log,
                                                 .errors = log,
                                                 .stop_signal = SIGINT,
                                                 .prepare = prepare,
                                                 .context = &(struct start){campaign, instance}});
  close(log);
  campaign->running++;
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
static void show_failure(const char *log) {
  char *text = file_tail(log, LOG_SEARCHED);
  if (!text) return;
  strip_controls(text);
  size_t length = strlen(text);
  const char *complaint = strstr(text, "[-] ");
  print_escaped(stderr, complaint ?: text + (length > LOG_SHOWN ? length - LOG_SHOWN : 0), "\n\t");
  free(text);
}

static void collect(struct campaign *campaign, struct instance *instance, bool stopping) {
  int status;
  if (!instance->child || !child_ended(instance->child, &status)) return;
  instance->child = 0;
  campaign->running--;
  if (instance->tmpdir) folder_remove(instance->tmpdir);
  if (status == 0 || stopping) return;
  progress_clear();
  note("instance %s of afl-fuzz ended with %s; its output is in %s", instance->name,
       child_describe(status), instance->log);
  if (!campaign->failed) show_failure(instance->log);
  campaign->failed = true;
}

static void show_messages(struct campaign *campaign, const struct instance *instance) {
  char *log = format("%s/" MESSAGE_LOG, instance->folder),
       *text = file_head(log, LONGEST_MESSAGE_LOG);
  messages_show(&campaign->messages, text);
  free(text);
  free(log);
}

static void signal_all(const struct campaign *campaign, int number) {
  for (unsigned i = 0; i < campaign->count; i++)
    if (campaign->instances[i].child) kill(campaign->instances[i].child, number);
}

/* Empties logs that have grown large. afl-fuzz adds a line for each input that it turns to, so they
 * would grow without end. */
static void trim_logs(const struct campaign *campaign) {
  for (unsigned i = 0; i < campaign->count; i++) {
    const struct instance *instance = &campaign->instances[i];
    struct stat log;
    if (instance->child && stat(instance->log, &log) == 0 && log.st_size > LONGEST_LOG &&
        truncate(instance->log, 0) != 0)
      return;
  }
}

static void show_status(const struct campaign *campaign, void (*show)(const char *)) {
  char *status = campaign_status(campaign);
  show(status);
  free(status);
}

static void print_status(const char *status) { note("%s", status); }

void campaign_run(struct campaign *campaign) {
  for (unsigned i = 0; i < campaign->count; i++) start_instance(campaign, &campaign->instances[i]);
  uint64_t now = campaign->start = clock_now(), next_line = now + PLAIN_STATUS_MS;
  uint64_t deadline = campaign->duration ? now + campaign->duration * 1000ULL : UINT64_MAX;
  for (bool stopping = false; campaign->running;) {
    if (progress_is_visible()) {
      show_status(campaign, progress_show);
    } else if (now >= next_line) {
      show_status(campaign, print_status);
      next_line += PLAIN_STATUS_MS;
    }
    trim_logs(campaign);
    int stop_signal =
        child_wait(&(struct pollfd){0}, 0, now + TICK_MS < deadline ? now + TICK_MS : deadline);
    if (stop_signal) campaign->stop_signal = stop_signal;
    now = clock_now();
    if (now >= deadline || (stop_signal && !stopping)) {
      /* On SIGINT, afl-fuzz writes its statistics and ends its fork server. */
      signal_all(campaign, stopping ? SIGKILL : SIGINT);
      stopping = true;
      deadline = now + STOP_GRACE_MS;
    }
    for (unsigned i = 0; i < campaign->count; i++) {
      collect(campaign, &campaign->instances[i], stopping);
      show_messages(campaign, &campaign->instances[i]);
    }
  }
  progress_clear();
}
