#include "campaign/campaign.h"

#include "target/environment.h"
#include "util/child.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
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
};

void campaign_set_options(const struct campaign *campaign, const struct instance *instance) {
  environment_append("RETTOKEN_OPTIONS", campaign->options);
  if (instance->stats)
    environment_append("RETTOKEN_OPTIONS", environment_pair("stats", instance->stats));
}

static void start(struct campaign *campaign, struct instance *instance) {
  int log = open(instance->log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  if (log < 0) fail(STATUS_FAILED, "cannot write %s: %s", instance->log, strerror(errno));
  instance->log_trimmed = false;
  instance->child = instance->fuzzer->start(campaign, instance, log);
  close(log);
  campaign->running++;
}

/* Returns whether the instance has just ended because its work is done. */
static bool collect(struct campaign *campaign, struct instance *instance) {
  int status;
  if (!instance->child || !child_ended(instance->child, &status)) return false;
  instance->child = 0;
  campaign->running--;
  enum sequel sequel = instance->fuzzer->ended(campaign, instance, status);
  if (campaign->stopping) return false;
  if (sequel == SEQUEL_RESTART) start(campaign, instance);
  if (sequel != SEQUEL_FAILED) return sequel == SEQUEL_DONE;
  progress_clear();
  note("instance %s of %s ended with %s; its output is in %s", instance->name,
       instance->fuzzer->name, child_describe(status), instance->log);
  if (!campaign->failed) instance->fuzzer->explain(instance);
  campaign->failed = true;
  return false;
}

/* Returns whether the last instance of the main one's fuzzer is now done, as after a number of runs
 * or at a first crash. Such a limit is meant for the whole campaign. */
static bool collect_all(struct campaign *campaign) {
  bool done = false, goes_on = false;
  for (unsigned i = 0; i < campaign->count; i++) {
    struct instance *instance = &campaign->instances[i];
    bool leads = instance->fuzzer == campaign->instances->fuzzer;
    done |= collect(campaign, instance) && leads;
    goes_on |= leads && instance->child;
  }
  return done && !goes_on;
}

static void signal_all(const struct campaign *campaign, int number) {
  for (unsigned i = 0; i < campaign->count; i++)
    if (campaign->instances[i].child) kill(campaign->instances[i].child, number);
}

/* Empties a log that has grown large. A fuzzer adds lines for as long as it runs. */
static void trim_log(struct instance *instance) {
  struct stat log;
  if (instance->child && stat(instance->log, &log) == 0 && log.st_size > LONGEST_LOG &&
      truncate(instance->log, 0) == 0)
    instance->log_trimmed = true;
}

static void tend_all(struct campaign *campaign) {
  for (unsigned i = 0; i < campaign->count; i++) {
    struct instance *instance = &campaign->instances[i];
    instance->fuzzer->tend(campaign, instance);
    trim_log(instance);
  }
}

static void show_status(const struct campaign *campaign, void (*show)(const char *)) {
  char *status = campaign_status(campaign);
  show(status);
  free(status);
}

static void print_status(const char *status) { note("%s", status); }

static void start_all(struct campaign *campaign) {
  for (unsigned i = 0; i < campaign->count; i++) {
    struct instance *instance = &campaign->instances[i];
    close(file_create(instance->log));
    instance->fuzzer->prepare(instance);
  }
  for (unsigned i = 0; i < campaign->count; i++) start(campaign, &campaign->instances[i]);
}

void campaign_run(struct campaign *campaign) {
  start_all(campaign);
  uint64_t now = campaign->start = clock_now(), next_tick = now, next_line = now + PLAIN_STATUS_MS;
  uint64_t deadline = campaign->duration ? now + campaign->duration * 1000ULL : UINT64_MAX;
  while (campaign->running) {
    if (now >= next_tick) {
      next_tick = now + TICK_MS;
      tend_all(campaign);
      if (progress_is_visible()) show_status(campaign, progress_show);
    }
    if (now >= next_line && !progress_is_visible()) {
      show_status(campaign, print_status);
      next_line += PLAIN_STATUS_MS;
    }
    int stop_signal =
        child_wait(&(struct pollfd){0}, 0, next_tick < deadline ? next_tick : deadline);
    if (stop_signal) campaign->stop_signal = stop_signal;
    now = clock_now();
    if (now >= deadline || (stop_signal && !campaign->stopping) || collect_all(campaign)) {
      signal_all(campaign, campaign->stopping ? SIGKILL : SIGINT);
      campaign->stopping = true;
      deadline = now + STOP_GRACE_MS;
      collect_all(campaign);
    }
  }
  tend_all(campaign);
  progress_clear();
}
