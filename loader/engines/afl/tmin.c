#include "engines/afl/tmin.h"

#include "engines/afl/descriptors.h"
#include "engines/afl/variables.h"
#include "findings/signature.h"
#include "replay/replay.h"
#include "target/target.h"
#include "util/child.h"
#include "util/files.h"
#include "util/progress.h"
#include "util/util.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* After PATIENCE_MS the oracle turns every candidate down, and afl-tmin ends with what it has. */
enum { PATIENCE_MS = 120 * 1000, MARGIN_MS = 60 * 1000, REDRAW_MS = 200 };

/* A candidate gets at least this many times as long as the bug's own input takes. A replay is
 * slower than a fuzzer's run, since it includes the program's start. */
enum { HEADROOM = 4 };

/* The old handshake, which every AFL++ takes, with a map of 64 KB. */
#define HELLO 0xc001ffffU

/* The oracle learns its goal, the bug and the command, from a file. It holds these fields and then
 * the command's words, each ended by a zero byte. As arguments, afl-tmin would replace their @@. */
enum {
  PREFIX,
  PREFIX_DEPTH,
  TIMEOUT,
  TRY_TIMEOUT,
  RESULT,
  IGNORE,
  LARGE_REQUESTS,
  LEAKS,
  PATH,
  DIRECTORY,
  PRELOAD,
  FIXED_FILE,
  EXTENSION,
  FIELDS
};

static void write_goal(const char *path, const struct bug *bug,
                       const struct minimize_request *request) {
  const struct invocation *invocation = request->invocation;
  const char *fields[FIELDS] = {[PREFIX] = format("%" PRIu64, bug->prefix),
                                [PREFIX_DEPTH] = format("%zu", bug->prefix_depth),
                                [TIMEOUT] = format("%u", invocation->timeout),
                                [TRY_TIMEOUT] = format("%u", request->timeout),
                                [RESULT] = path_in(NULL, request->result),
                                [IGNORE] = bug->bypass.ignore,
                                [LARGE_REQUESTS] = bug->bypass.large_requests ? "1" : NULL,
                                [LEAKS] = invocation->leaks ? "1" : NULL,
                                [PATH] = invocation->path,
                                [DIRECTORY] = invocation->directory,
                                [PRELOAD] = invocation->preload,
                                [FIXED_FILE] = invocation->fixed_file,
                                [EXTENSION] = invocation->extension};
  FILE *file = file_create_stream(path);
  for (size_t i = 0; i < FIELDS; i++) fprintf(file, "%s%c", fields[i] ? fields[i] : "", 0);
  for (char **word = invocation->words; *word; word++) fprintf(file, "%s%c", *word, 0);
  file_close_stream(file, path);
}

struct goal {
  struct invocation invocation;
  uint64_t prefix;
  size_t prefix_depth;
  const char *result;
  struct bypass bypass;
  unsigned try_timeout;

  bool same_bug; /* in the last candidate */
  unsigned milliseconds;
};

static struct goal read_goal(const char *path) {
  struct arguments words = {0};
  FILE *file = fopen(path, "re");
  char *word = NULL;
  for (size_t capacity = 0; file && getdelim(&word, &capacity, 0, file) > 0;)
    arguments_add(&words, *word || words.count >= FIELDS ? checked(strdup(word)) : NULL);
  free(word);
  if (file) fclose(file);
  const char **fields = words.items;
  if (words.count <= FIELDS || !fields[PREFIX] || !fields[PREFIX_DEPTH] || !fields[TIMEOUT] ||
      !fields[TRY_TIMEOUT] || !fields[RESULT])
    fail(STATUS_USAGE, "%s is not a case of `rettoken triage --minimize`", path);
  return (struct goal){.invocation = {.words = (char **)fields + FIELDS,
                                      .path = fields[PATH],
                                      .directory = fields[DIRECTORY],
                                      .preload = fields[PRELOAD],
                                      .fixed_file = fields[FIXED_FILE],
                                      .extension = fields[EXTENSION],
                                      .timeout = strtoul(fields[TIMEOUT], NULL, 10),
                                      .leaks = fields[LEAKS] != NULL},
                       .result = fields[RESULT],
                       .bypass = {fields[IGNORE], fields[LARGE_REQUESTS] != NULL},
                       .try_timeout = strtoul(fields[TRY_TIMEOUT], NULL, 10),
                       .prefix = strtoull(fields[PREFIX], NULL, 10),
                       .prefix_depth =
                           strtoul(fields[PREFIX_DEPTH], NULL, 10) % (HASHED_FRAMES + 1)};
}

/* The file is replaced in one step, so it is whole whenever the work is interrupted. */
static void keep_candidate(const char *candidate, const char *result) {
  char *draft = format("%s.draft", result);
  if (file_copy(candidate, draft) != 0 || rename(draft, result) != 0) unlink(draft);
  free(draft);
}

static off_t size_of(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 ? file.st_size : -1;
}

static void check_candidate(const struct replay *replay, void *context) {
  struct goal *goal = context;
  if (replay->outcome != OUTCOME_FINDING) return;
  char *text = checked(strdup(replay->report));
  struct report_reader reader = {.rest = text};
  for (struct finding finding; report_next(&reader, &finding);)
    goal->same_bug |= stack_hash_of(&finding).prefix[goal->prefix_depth] == goal->prefix;
  free(text);
  goal->milliseconds = replay->milliseconds;
  off_t best = size_of(goal->result);
  if (goal->same_bug && (best < 0 || (off_t)replay->size <= best))
    keep_candidate(replay->input, goal->result);
}

static bool answer(uint32_t word) {
  return write(AFL_STATUS_FD, &word, sizeof word) == sizeof word;
}

static bool await_request(void) {
  struct pollfd watched[2] = {{.fd = AFL_CONTROL_FD, .events = POLLIN}};
  while (!watched->revents) child_quit_on(child_wait(watched, 1, UINT64_MAX));
  uint32_t request;
  return read(AFL_CONTROL_FD, &request, sizeof request) == sizeof request;
}

/* Call it after the first candidate, which is the bug's own input. */
static unsigned limit_for_tries(const struct goal *goal) {
  unsigned limit = HEADROOM * goal->milliseconds;
  if (limit < goal->try_timeout) limit = goal->try_timeout;
  return limit < goal->invocation.timeout ? limit : goal->invocation.timeout;
}

int oracle_command(char **words) {
  if (!words[0] || !words[1] || fcntl(AFL_CONTROL_FD, F_SETFD, FD_CLOEXEC) != 0 ||
      fcntl(AFL_STATUS_FD, F_SETFD, FD_CLOEXEC) != 0)
    fail(STATUS_USAGE, "this command serves `rettoken triage --minimize`; use that");
  child_init();
  struct goal goal = read_goal(words[0]);
  struct pool *pool = pool_open(&goal.invocation, 1, REPLAY_PLAIN, check_candidate, &goal);
  uint64_t deadline = clock_now() + PATIENCE_MS;
  pool_bypass(pool, goal.bypass);
  bool first = true;
  for (bool heard = answer(HELLO); heard && await_request() && answer(getpid());) {
    goal.same_bug = false;
    if (clock_now() < deadline) pool_submit(pool, words[1], 0);
    pool_drain(pool);
    if (first) pool_limit(pool, limit_for_tries(&goal));
    first = false;
    heard = answer(goal.same_bug ? SIGABRT : 0);
  }
  return 0;
}

/* afl-tmin kills the oracle at the end, so that cannot remove its scratch folder. It goes inside
 * ours. */
static void prepare(const void *scratch) {
  afl_set_sanitizer_options();
  unsetenv("AFL_TMIN_EXACT");
  unsetenv("AFL_PRELOAD");
  unsetenv("AFL_CRASH_EXITCODE");
  set_variable("TMPDIR", scratch);
}

const char *tmin_require(void) {
  const char *path = target_on_path("afl-tmin");
  if (!path)
    fail(STATUS_NOT_FOUND, "--minimize needs afl-tmin on PATH; install AFL++ (Debian: afl++)");
  return path;
}

/* Returns afl-tmin's wait status. */
static int await_tool(pid_t tool, const struct bug *bug, const struct minimize_request *request) {
  uint64_t start = clock_now();
  uint64_t deadline =
      start + PATIENCE_MS + 2 * ((uint64_t)request->invocation->timeout + MARGIN_MS);
  int status;
  while (!child_ended(tool, &status)) {
    if (clock_now() >= deadline) kill(-tool, SIGKILL);
    off_t best = size_of(request->result);
    char *text = format("%s: %zu of %zu bytes left after %" PRIu64 " s, %s", request->label,
                        best < 0 ? bug->input_size : (size_t)best, bug->input_size,
                        (clock_now() - start) / 1000, bug->kind);
    progress_show(text);
    free(text);
    child_quit_on(child_wait(&(struct pollfd){0}, 0, clock_now() + REDRAW_MS));
  }
  progress_clear();
  return status;
}

void minimize(struct bug *bug, const struct minimize_request *request) {
  const char *scratch = scratch_path(""), *description = scratch_path("goal");
  const char *output = scratch_path(format("minimized-%s", bug->id));
  write_goal(description, bug, request);
  /* The oracle times each replay itself, so afl-tmin's timeout must never come first. */
  const char *timeout = format("%u", request->invocation->timeout + MARGIN_MS);
  const char *words[] = {request->tool, "-i",       path_in(NULL, bug->kept_input ?: bug->input),
                         "-o",          output,     "-t",
                         timeout,       "-m",       "none",
                         "--",          own_path(), ORACLE_COMMAND,
                         description,   "@@",       NULL};
  pid_t tool = child_start(&(struct launch){.words = words,
                                            .directory = scratch,
                                            .stop_signal = SIGINT,
                                            .prepare = prepare,
                                            .context = scratch});
  int status = await_tool(tool, bug, request);
  if (status != 0 || size_of(output) < 0) {
    note("afl-tmin could not shrink %s (%s); it may not fail the same way each time", bug->input,
         child_describe(status));
    return;
  }
  keep_candidate(output, request->result);
  bug->minimized = request->result;
  bug->minimized_size = size_of(output);
}
