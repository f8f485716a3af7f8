#include "replay/replay.h"

#include "elf/binary.h"
#include "findings/report.h"
#include "findings/suspects.h"
#include "replay/fills.h"
#include "replay/memcheck.h"
#include "replay/reports.h"
#include "target/environment.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ERRORS_KEPT = 64 << 10, SYMBOLIZER_MS = 60 * 1000 };

/* How long the runtime has, after a timeout, to report it. */
enum { GRACE_MS = 5000 };

struct slot {
  const struct pool *pool;
  const char *folder, *copy, *suspect_log; /* the folder is emptied for each replay */
  struct arguments words;

  pid_t child; /* 0 if the slot is free */
  int pipe;    /* from its stderr; -1 once that has ended */
  int stream;  /* its stdin, or 0 */
  uint64_t start, deadline;
  unsigned limit;
  struct bypass bypass;
  char *input;
  size_t size, tag;
  size_t errors_length;
  char errors[2 * ERRORS_KEPT + 1];
};

struct pool {
  const struct invocation *invocation;
  enum replay_kind kind;
  void (*done)(const struct replay *, void *);
  void *context;
  unsigned jobs, busy;
  bool on_stdin, takes_empty, has_runtime;
  unsigned limit;
  struct bypass bypass;
  struct input_watch *watch; /* NULL if nobody asks */
  struct pollfd *watched;
  struct slot slots[];
};

/* Without a fuzzer's shared memory a harness reads stdin, even if its command has @@. */
bool replay_is_on_stdin(const struct invocation *invocation) {
  return (!invocation->fixed_file && !invocation_names_input(invocation)) ||
         binary_read(invocation->path).shared_input;
}

struct pool *pool_open(const struct invocation *invocation, unsigned jobs, enum replay_kind kind,
                       void (*done)(const struct replay *, void *), void *context) {
  if (invocation->fixed_file) jobs = 1;
  struct pool *pool = checked(calloc(1, sizeof *pool + jobs * sizeof *pool->slots));
  *pool = (struct pool){
      .invocation = invocation, .kind = kind, .done = done, .context = context, .jobs = jobs};
  struct binary binary = binary_read(invocation->path);
  pool->on_stdin = replay_is_on_stdin(invocation);
  pool->takes_empty = binary.shared_input; /* libFuzzer tries the empty input, and may save it */
  pool->has_runtime = !binary.other_sanitizer && (binary.linker || binary.script);
  pool->limit = invocation->timeout;
  pool->watched = checked(calloc(jobs + 1, sizeof *pool->watched));
  for (unsigned i = 0; i < jobs; i++) {
    struct slot *slot = &pool->slots[i];
    slot->pool = pool;
    slot->folder = scratch_path(format("slot-%03u", i));
    slot->copy = invocation->fixed_file ? invocation->fixed_file
                 : invocation->extension
                     ? format("%s/input.%s", slot->folder, invocation->extension)
                     : format("%s/input", slot->folder);
    slot->words = invocation_words_for(invocation, slot->copy);
    if (kind == REPLAY_MEMCHECK)
      slot->words = memcheck_words(slot->folder, invocation->path, slot->words.items + 1);
    slot->suspect_log = format("%s/rettoken-suspects", slot->folder);
    slot->pipe = -1;
  }
  return pool;
}

void pool_watch(struct pool *pool, struct input_watch *watch) { pool->watch = watch; }

void pool_bypass(struct pool *pool, struct bypass bypass) { pool->bypass = bypass; }
void pool_limit(struct pool *pool, unsigned milliseconds) { pool->limit = milliseconds; }

void replay_set_environment(const struct invocation *invocation, const char *log_path,
                            enum replay_kind kind, unsigned timeout) {
  environment_for_replay(log_path, kind == REPLAY_SYMBOLIZED,
                         invocation->leaks && kind != REPLAY_MEMCHECK);
  environment_append("UBSAN_OPTIONS", "report_error_type=1");
  environment_append("RETTOKEN_OPTIONS",
                     format("engine=auto:halt_on_error=1:timeout_ms=%u", timeout));
  /* Memcheck's own memory would count as the program's. */
  if (kind == REPLAY_MEMCHECK) environment_append("RETTOKEN_OPTIONS", "hard_rss_limit_mb=0");
  if (invocation->preload) set_variable("LD_PRELOAD", invocation->preload);
}

static void prepare(const void *context) {
  const struct slot *slot = context;
  enum replay_kind kind = slot->pool->kind;
  if (kind == REPLAY_MEMCHECK) memcheck_prepare();
  replay_set_environment(slot->pool->invocation, format("%s/" LOG_NAME, slot->folder), kind,
                         kind == REPLAY_PLAIN ? slot->limit : 0);
  environment_log_suspects(slot->suspect_log);
  const char *ignore = slot->bypass.ignore;
  if (ignore) environment_append("RETTOKEN_OPTIONS", format("ignore=\"%s\"", ignore));
  if (slot->bypass.large_requests) environment_append("RETTOKEN_OPTIONS", PAST_LARGE_REQUESTS);
  if (kind == REPLAY_OPPOSITE_FILL) fill_use_opposite();
  if (kind == REPLAY_RARE_FILL) fill_use_rare(slot->copy);
}

/* After how long a replay is killed. */
static uint64_t patience_of(const struct pool *pool) {
  uint64_t limit = pool->limit;
  if (pool->kind == REPLAY_MEMCHECK) return memcheck_limit(limit);
  if (pool->kind == REPLAY_SYMBOLIZED) return limit + SYMBOLIZER_MS;
  return limit + (pool->kind == REPLAY_PLAIN && pool->has_runtime ? GRACE_MS : 0);
}

static void start(struct slot *slot) {
  bool native = slot->pool->kind != REPLAY_MEMCHECK;
  const struct invocation *invocation = slot->pool->invocation;
  int errors[2];
  slot->stream = slot->pool->on_stdin ? input_watch_open_stream(slot->copy) : 0;
  if (slot->pool->watch && (invocation->fixed_file || invocation_names_input(invocation)))
    input_watch_file(slot->pool->watch, slot->copy);
  if (slot->stream < 0 || pipe2(errors, O_CLOEXEC) != 0)
    fail(STATUS_FAILED, "cannot start a replay: %s", strerror(errno));
  slot->limit = slot->pool->limit;
  slot->bypass = slot->pool->bypass;
  slot->start = clock_now();
  slot->child = child_start(&(struct launch){.words = slot->words.items,
                                             .path = native ? invocation->path : NULL,
                                             .directory = invocation->directory,
                                             .input = slot->stream,
                                             .errors = errors[1],
                                             .prepare = prepare,
                                             .context = slot});
  close(errors[1]);
  fcntl(slot->pipe = errors[0], F_SETFL, O_NONBLOCK);
  slot->errors_length = 0;
  slot->deadline = clock_now() + patience_of(slot->pool);
}

static void close_pipe(struct slot *slot) {
  if (slot->pipe >= 0) close(slot->pipe);
  slot->pipe = -1;
}

/* One read takes all that a pipe can hold. */
static void read_errors(struct slot *slot) {
  if (slot->pipe < 0) return;
  if (slot->errors_length > ERRORS_KEPT) {
    memmove(slot->errors, slot->errors + slot->errors_length - ERRORS_KEPT, ERRORS_KEPT);
    slot->errors_length = ERRORS_KEPT;
  }
  char *fresh = slot->errors + slot->errors_length;
  ssize_t got = read(slot->pipe, fresh, ERRORS_KEPT);
  if (got == 0) close_pipe(slot);
  for (ssize_t i = 0; i < got; i++, slot->errors_length++)
    if (!fresh[i]) fresh[i] = ' ';
}

/* Sets the outcome of a replay that has ended, and returns its report: a new string, or NULL. */
static char *judge(struct slot *slot, int status, bool killed, enum outcome *outcome) {
  *outcome = killed ? OUTCOME_HANG : OUTCOME_CLEAN;
  if (slot->pool->kind == REPLAY_MEMCHECK) return memcheck_collect(slot->folder);
  char *report = report_in_logs(slot->folder);
  if (!report)
    report = killed ? format(BARE_HANG_LINE "%u ms.\n", slot->limit)
                    : report_of_ending(slot->folder, status, slot->errors);
  if (report) *outcome = report_is_timeout(report) ? OUTCOME_HANG : OUTCOME_FINDING;
  return report;
}

static void finish(struct pool *pool, struct slot *slot, int status, bool killed) {
  read_errors(slot);
  close_pipe(slot);
  if (pool->watch) input_watch_collect(pool->watch, slot->stream);
  if (slot->stream) close(slot->stream);
  slot->errors[slot->errors_length] = 0;
  enum outcome outcome;
  char *report = judge(slot, status, killed, &outcome);
  char *suspects = file_head(slot->suspect_log, LONGEST_SUSPECT_LOG);
  pool->done(&(struct replay){slot->input, slot->size, slot->tag, outcome, status, report,
                              slot->errors, suspects ?: "", slot->bypass, slot->limit,
                              clock_now() - slot->start},
             pool->context);
  free(suspects);
  free(report);
  free(slot->input);
  slot->child = 0;
  pool->busy--;
}

/* A script or a parent times out before the child that it waits for. Its end would take that child
 * along, whose report is the one that matters. */
static bool awaits_descendants(const struct slot *slot) {
  uint64_t now = clock_now();
  return slot->pool->kind == REPLAY_PLAIN && slot->pipe >= 0 && now >= slot->start + slot->limit &&
         now < slot->deadline;
}

static void step(struct pool *pool) {
  uint64_t deadline = UINT64_MAX;
  for (unsigned i = 0; i < pool->jobs; i++) {
    const struct slot *slot = &pool->slots[i];
    pool->watched[i] = (struct pollfd){.fd = slot->pipe, .events = POLLIN};
    if (slot->child && slot->deadline < deadline) deadline = slot->deadline;
  }
  child_quit_on(child_wait(pool->watched, pool->jobs, deadline));
  for (unsigned i = 0; i < pool->jobs; i++) {
    struct slot *slot = &pool->slots[i];
    int status;
    if (!slot->child) continue;
    if (pool->watched[i].revents) read_errors(slot);
    if (awaits_descendants(slot)) continue;
    if (child_ended(slot->child, &status))
      finish(pool, slot, status, false);
    else if (clock_now() >= slot->deadline)
      finish(pool, slot, child_kill(slot->child), true);
  }
}

/* Returns why the input cannot be read, as an errno value, or 0. */
static int copy_input(struct slot *slot, const char *input) {
  struct stat status;
  if (stat(input, &status) != 0 || access(input, R_OK) != 0) return errno;
  if (!S_ISREG(status.st_mode)) return S_ISDIR(status.st_mode) ? EISDIR : ESPIPE;
  slot->size = status.st_size;
  if (!slot->size && !slot->pool->takes_empty) return 0;
  folder_remove(slot->folder);
  mkdir(slot->folder, 0700);
  return file_copy(input, slot->copy);
}

void pool_submit(struct pool *pool, const char *input, size_t tag) {
  struct slot *slot = pool->slots;
  while (slot->child) slot++;
  int error = copy_input(slot, input);
  if (error || (!slot->size && !pool->takes_empty)) {
    enum outcome outcome = error ? OUTCOME_UNREADABLE : OUTCOME_EMPTY;
    pool->done(&(struct replay){.input = input,
                                .tag = tag,
                                .outcome = outcome,
                                .status = error,
                                .errors = "",
                                .suspects = ""},
               pool->context);
    return;
  }
  slot->input = checked(strdup(input));
  slot->tag = tag;
  start(slot);
  for (pool->busy++; pool->busy == pool->jobs;) step(pool);
}

void pool_drain(struct pool *pool) {
  while (pool->busy) step(pool);
}

char *replay_reason(const struct replay *replay, const struct invocation *invocation) {
  if (replay->outcome == OUTCOME_EMPTY) return format("empty");
  if (replay->outcome == OUTCOME_HANG) return format("hangs (over %u ms)", invocation->timeout);
  if (replay->outcome == OUTCOME_UNREADABLE)
    return format("unreadable (%s)",
                  replay->status == ESPIPE ? "not a regular file" : strerror(replay->status));
  char *end = child_describe(replay->status);
  char *words = text_last_line(replay->status ? replay->errors : "");
  char *reason = format("does not reproduce (%s%s%.160s)", end, *words ? ", after: " : "", words);
  free(words);
  free(end);
  return reason;
}
