/* Runs the program as a fuzzer would, and reports which executor the fork server chose for it. */
#include "commands/doctor/checks.h"

#include "engines/afl/client.h"
#include "target/messages.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum {
  MOST_RUNS = 200, /* enough for the server to compare resets with forks several times */
  LEAST_RUNS = 16, /* enough for it to give up on runs that cannot be undone */
  TRIAL_MS = 5000,
  LONGEST_STATS = 8192,
  LONGEST_ERRORS = 1 << 20,
};

static const char *last_words(const struct afl_client *trial) {
  const char *line = text_last_line(checked(file_tail(trial->errors, LONGEST_STATS)));
  return *line ? format("; it last wrote: %.200s", line) : "";
}

static void show_messages(const struct afl_client *trial) {
  struct messages messages = {0};
  const char *text = file_head(trial->errors, LONGEST_ERRORS);
  for (const char *message; (message = messages_next(&messages, &text));)
    diagnose(HEALTH_WARNING, "runtime", "%s", message);
}

/* Gives a line to each cause that has cost runs their reset, and returns the number of such runs.
 * Audits are routine, and forked runs have their reason under `fallback`. */
static unsigned long report_causes(const char *stats, const char *runs) {
  unsigned long lost = 0;
  for (const char *line = stats; (line = strstr(line, "\nnot_reset_"));) {
    line = after(line, "\nnot_reset_");
    int length = (int)strcspn(line, ":");
    const char *name = format("%.*s", length, line);
    if (is_one_of(name, "audit|option|fallback")) continue;
    unsigned long count = strtoul(line + length + 1, NULL, 10);
    const char *cause = text_field(stats, format("first_%s", name));
    if (is_one_of(name, "threads")) cause = "exiting while other threads run";
    diagnose(HEALTH_WARNING, "lost reset", "%lu of %s runs, by %s", count, runs, cause ?: name);
    lost += count;
  }
  return lost;
}

static void report(const struct afl_client *trial, int status) {
  if (WIFSIGNALED(status)) {
    diagnose(HEALTH_WARNING, "reset", "unknown: the input ends in %s; name a good one with -i",
             child_describe(status));
    return;
  }
  if (status)
    diagnose(HEALTH_NOTE, "trial",
             "runs end with %s, so they may not be typical; give the arguments, and an input with "
             "-i%s",
             child_describe(status), last_words(trial));
  const char *stats = file_head(trial->stats, LONGEST_STATS);
  const char *executor = text_field(stats, "executor"), *fallback = text_field(stats, "fallback");
  const char *resets = text_field(stats, "resets"), *runs = text_field(stats, "executions");
  const char *snapshot = text_field(stats, "snapshot");
  if (!executor || !fallback || !resets || !runs || !snapshot) {
    diagnose(HEALTH_FAILED, "reset", "unknown: the fork server wrote no counts");
    return;
  }
  unsigned long lost = report_causes(stats, runs);
  if (is_one_of(executor, "loop"))
    diagnose(HEALTH_OK, "reset", "not needed: the program has a persistent loop of its own");
  else if (is_one_of(executor, "reset"))
    diagnose(lost ? HEALTH_WARNING : HEALTH_OK, "reset", "%s: %s of %s runs needed no fork",
             !lost                    ? "yes"
             : is_one_of(resets, "0") ? "no"
                                      : "partly",
             resets, runs);
  else
    diagnose(HEALTH_WARNING, "reset", "no, so each run costs a fork: %s", fallback);
  diagnose(HEALTH_OK, "snapshot", "%s", snapshot);
}

void check_reset(const struct invocation *invocation, const char *input) {
  struct afl_client trial = {.invocation = invocation,
                             .sample = input,
                             .stats = scratch_path("stats"),
                             .errors = scratch_path("errors")};
  if (!afl_client_open(&trial)) {
    diagnose(HEALTH_FAILED, "fork server", "no System V shared memory for AFL's map: %s",
             strerror(errno));
    return;
  }
  uint64_t started = clock_now();
  int status = 0;
  bool greeted = afl_client_start(&trial), well = greeted;
  uint64_t deadline = clock_now() + TRIAL_MS;
  for (int runs = 0; well && runs < MOST_RUNS && !WIFSIGNALED(status); runs++) {
    if (runs >= LEAST_RUNS && clock_now() >= deadline) break;
    well = afl_client_run(&trial, &status);
  }
  afl_client_stop(&trial, well);
  show_messages(&trial);
  if (well)
    report(&trial, status);
  else if (!greeted && clock_now() < started + AFL_ANSWER_MS)
    diagnose(HEALTH_FAILED, "fork server", "it did not start, since the program ended%s",
             last_words(&trial));
  else
    diagnose(HEALTH_FAILED, "fork server", "%s within %d s%s",
             greeted ? "a run did not end" : "it did not start", AFL_ANSWER_MS / 1000,
             last_words(&trial));
}
