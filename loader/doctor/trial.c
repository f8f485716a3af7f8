/* Stands in for a fuzzer, and then reads what the fork server has made of the program. */
#include "doctor/checks.h"

#include "child.h"
#include "common.h"
#include "environment.h"
#include "files.h"
#include "messages.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
  MOST_RUNS = 200, /* enough for the server to compare resets with forks several times */
  LEAST_RUNS = 16, /* enough for it to give up on runs that cannot be undone */
  TRIAL_MS = 5000,
  ANSWER_MS = 20 * 1000,
  MAP_BYTES = 8 << 20,
  HELLO_MAP_SIZE = 0x00fffffe, /* the bits that hold it, less one */
  LONGEST_STATS = 4096,
  LONGEST_ERRORS = 1 << 20,
};

struct trial {
  const struct recipe *recipe;
  const char *sample, *input, *stats, *errors;
  int map, control[2], status[2];
  int on_stdin; /* the descriptor whose offset the program shares, or 0 */
  pid_t server;
  void *counters;
  size_t used; /* of the map */
};

static void prepare(const void *context) {
  const struct trial *trial = context;
  dup2(trial->control[0], AFL_CONTROL_FD);
  dup2(trial->status[1], AFL_STATUS_FD);
  environment_for_fuzzer();
  environment_append(
      "RETTOKEN_OPTIONS",
      format("executor=auto:protocol=old:shared_input=0:dictionary=0:stats=\"%s\"", trial->stats));
  set_variable("__AFL_SHM_ID", format("%d", trial->map));
  set_variable("LD_BIND_NOW", "1");
  if (trial->recipe->preload) set_variable("LD_PRELOAD", trial->recipe->preload);
}

/* It is marked for removal at once, so it goes when we do. */
static bool make_map(struct trial *trial) {
  if ((trial->map = shmget(IPC_PRIVATE, MAP_BYTES, IPC_CREAT | 0600)) < 0) return false;
  trial->counters = shmat(trial->map, NULL, 0);
  shmctl(trial->map, IPC_RMID, NULL);
  return (intptr_t)trial->counters != -1;
}

static void start(struct trial *trial) {
  const struct recipe *recipe = trial->recipe;
  file_copy(trial->sample, trial->input);
  if (!recipe_names_input(recipe)) trial->on_stdin = open(trial->input, O_RDONLY | O_CLOEXEC);
  if (trial->on_stdin < 0 || pipe2(trial->control, O_CLOEXEC) || pipe2(trial->status, O_CLOEXEC))
    fail(STATUS_FAILED, "cannot start a trial: %s", strerror(errno));
  int errors = file_create(trial->errors);
  struct arguments words = recipe_words_for(recipe, trial->input);
  trial->server = child_start(&(struct launch){.words = words.items,
                                               .path = recipe->path,
                                               .input = trial->on_stdin,
                                               .errors = errors,
                                               .prepare = prepare,
                                               .context = trial});
  close(errors);
  /* The other end of the control pipe stays open, so that a request never raises SIGPIPE. */
  close(trial->status[1]);
}

/* Returns false if the server has ended, or takes too long. */
static bool receive(const struct trial *trial, int *word) {
  struct pollfd watched[2] = {{.fd = trial->status[0], .events = POLLIN}};
  uint64_t deadline = clock_now() + ANSWER_MS;
  while (!watched->revents && clock_now() < deadline)
    child_quit_on(child_wait(watched, 1, deadline));
  return watched->revents && read(trial->status[0], word, sizeof *word) == sizeof *word;
}

static bool run_once(const struct trial *trial, int *status) {
  if (trial->on_stdin)
    lseek(trial->on_stdin, 0, SEEK_SET);
  else
    file_copy(trial->sample, trial->input);
  memset(trial->counters, 0, trial->used);
  int request = 0, pid;
  return write(trial->control[1], &request, sizeof request) == sizeof request &&
         receive(trial, &pid) && receive(trial, status);
}

/* A server that is well ends by itself, with its counts written, when its fuzzer goes. */
static void stop(const struct trial *trial, bool well) {
  close(trial->control[1]);
  uint64_t deadline = clock_now() + (well ? ANSWER_MS : 0);
  for (int status; clock_now() < deadline;) {
    if (child_ended(trial->server, &status)) return;
    child_quit_on(child_wait(&(struct pollfd){0}, 0, deadline));
  }
  child_kill(trial->server);
}

static const char *last_words(const struct trial *trial) {
  const char *line = text_last_line(checked(file_tail(trial->errors, LONGEST_STATS)));
  return *line ? format("; it last wrote: %.200s", line) : "";
}

static void show_messages(const struct trial *trial) {
  struct messages messages = {0};
  const char *text = file_head(trial->errors, LONGEST_ERRORS);
  for (const char *message; (message = messages_next(&messages, &text));)
    diagnose(HEALTH_WARNING, "runtime", "%s", message);
}

static void report(const struct trial *trial, int status) {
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
  if (is_one_of(executor, "loop"))
    diagnose(HEALTH_OK, "reset", "not needed: the program has a persistent loop of its own");
  else if (is_one_of(executor, "reset"))
    diagnose(HEALTH_OK, "reset", "yes: %s of %s runs needed no fork", resets, runs);
  else
    diagnose(HEALTH_WARNING, "reset", "no, so each run costs a fork: %s", fallback);
  diagnose(HEALTH_OK, "snapshot", "%s", snapshot);
}

void check_reset(const struct recipe *recipe, const char *input) {
  /* The fork server knows its input by the name that afl-fuzz gives it. */
  struct trial trial = {.recipe = recipe,
                        .sample = input,
                        .input = scratch_path(".cur_input"),
                        .stats = scratch_path("stats"),
                        .errors = scratch_path("errors")};
  if (!make_map(&trial)) {
    diagnose(HEALTH_FAILED, "fork server", "no System V shared memory for AFL's map: %s",
             strerror(errno));
    return;
  }
  uint64_t started = clock_now();
  start(&trial);
  int hello = 0, status = 0;
  bool greeted = receive(&trial, &hello), well = greeted;
  trial.used = ((hello & HELLO_MAP_SIZE) >> 1) + 1;
  uint64_t deadline = clock_now() + TRIAL_MS;
  for (int runs = 0; well && runs < MOST_RUNS && !WIFSIGNALED(status); runs++) {
    if (runs >= LEAST_RUNS && clock_now() >= deadline) break;
    well = run_once(&trial, &status);
  }
  stop(&trial, well);
  show_messages(&trial);
  if (well)
    report(&trial, status);
  else if (!greeted && clock_now() < started + ANSWER_MS)
    diagnose(HEALTH_FAILED, "fork server", "it did not start, since the program ended%s",
             last_words(&trial));
  else
    diagnose(HEALTH_FAILED, "fork server", "%s within %d s%s",
             greeted ? "a run did not end" : "it did not start", ANSWER_MS / 1000,
             last_words(&trial));
}
