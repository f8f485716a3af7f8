#include "commands/run/confirm.h"

#include "commands/run/stdin_tee.h"
#include "elf/binary.h"
#include "findings/suspects.h"
#include "replay/memcheck.h"
#include "target/environment.h"
#include "target/run_options.h"
#include "util/child.h"
#include "util/engine.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* Memcheck's limit is that for a timeout of so many times the first run, plus the margin. */
enum { TIMEOUT_FACTOR = 10, TIMEOUT_MARGIN_MS = 1000, ERRORS_KEPT = 4096 };

struct single {
  const char *path, *preload, *folder, *suspect_log;
  char **words;
  struct options options;
  struct feed feed;
  int status; /* of the first run */
  uint64_t duration;
};

void single_require(const char *path) {
  if (engine_is_attached()) fail(STATUS_USAGE, CONFIRM_UNDER_FUZZER);
  if (image_read(path).script)
    fail(STATUS_USAGE,
         "--confirm: %s is a script; name the program that it runs, which libtool keeps in .libs",
         path);
  if (!memcheck_suits(path))
    fail(STATUS_USAGE,
         "--confirm: no part of %s is in mode uninit; build it with RETTOKEN_MODE=uninit, or name "
         "in LD_PRELOAD such a library that it loads later",
         path);
}

/* Returns false if it had to be killed at the deadline. */
static bool run(struct single *single, struct launch launch, uint64_t deadline, int *status) {
  launch.input = feed_begin(&single->feed);
  launch.context = single;
  pid_t child = child_start(&launch);
  close(launch.input);
  bool ended;
  while (!(ended = child_ended(child, status)) && clock_now() < deadline)
    child_quit_on(child_wait(&(struct pollfd){0}, 0, deadline));
  if (!ended) *status = child_kill(child);
  feed_end(&single->feed);
  return ended;
}

static void prepare_native(const void *context) {
  const struct single *single = context;
  set_variable("LD_PRELOAD", single->preload);
  environment_log_suspects(single->suspect_log);
}

static void run_natively(struct single *single) {
  uint64_t start = clock_now();
  run(single,
      (struct launch){.words = (const char *const *)single->words,
                      .path = single->path,
                      .output = STDOUT_FILENO,
                      .errors = STDERR_FILENO,
                      .stop_signal = SIGTERM,
                      .prepare = prepare_native},
      UINT64_MAX, &single->status);
  single->duration = clock_now() - start;
}

static void prepare_memcheck(const void *context) {
  const struct single *single = context;
  set_variable("LD_PRELOAD", single->preload);
  environment_for_replay(format("%s/report", single->folder), false, false);
  memcheck_prepare();
}

/* Returns why the run proves nothing, or NULL. */
static const char *run_memcheck(struct single *single, struct transcript *transcript) {
  if (!memcheck_find()) return MEMCHECK_MISSING "; " MEMCHECK_REMEDY;
  struct arguments words =
      memcheck_words(single->folder, single->path, (const char *const *)single->words + 1);
  const char *errors = scratch_path("errors");
  uint64_t limit = memcheck_limit(TIMEOUT_FACTOR * single->duration + TIMEOUT_MARGIN_MS);
  struct launch launch = {
      .words = words.items, .errors = file_create(errors), .prepare = prepare_memcheck};
  int status;
  bool ended = run(single, launch, clock_now() + limit, &status);
  *transcript = transcript_read(memcheck_collect(single->folder));
  if (transcript->use_count) return NULL;
  if (!ended) return format("Memcheck did not finish in %" PRIu64 " ms", limit);
  /* A first run that failed may have been ended by a check that is off under Valgrind. */
  return memcheck_trouble(transcript, status, checked(file_tail(errors, ERRORS_KEPT)),
                          single->status ? STATUS_UNKNOWN : 0);
}

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

static void list_unconfirmed(char *log, const char *trouble) {
  void *places = NULL;
  for (struct sighting sighting; suspect_log_next(&log, &sighting);)
    if (*(const char **)checked(tsearch(sighting.place, &places, by_text)) == sighting.place)
      note("unconfirmed suspect at %s", sighting.place);
  note("uses of uninitialised values cannot be confirmed: %s", trouble);
}

/* The first run wrote to our log in its place. */
static void extend_users_log(const char *path, const char *log) {
  FILE *file = *path && log ? fopen(path, "ae") : NULL;
  if (*path && log && !file) note("cannot write %s: %s", path, strerror(errno));
  if (!file) return;
  fputs(log, file);
  file_close_stream(file, path);
}

static void print_uses(const struct transcript *transcript, const struct options *options) {
  const char *log_path = options->log_path;
  FILE *out = is_one_of(log_path, "stdout") ? stdout : stderr;
  if (!is_one_of(log_path, "|stdout|stderr"))
    out = fopen(format("%s.%d", log_path, getpid()), "ae") ?: stderr;
  for (size_t i = 0; i < transcript->use_count; i++)
    use_print(out, &transcript->uses[i], options->strip_path_prefix);
  fflush(out);
}

/* A core would be the loader's, and of no use. */
static _Noreturn void end_by_signal(int number) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  raise(number);
  exit(128 + number);
}

void single_confirm(const char *path, char **words, const char *preload) {
  child_init();
  struct single single = {.path = path,
                          .preload = preload,
                          .folder = scratch_path("."),
                          .suspect_log = scratch_path("suspects"),
                          .words = words,
                          .options = environment_options()};
  run_natively(&single);
  char *log = file_head(single.suspect_log, LONGEST_SUSPECT_LOG);
  extend_users_log(single.options.suspect_log, log);
  struct transcript transcript = {0};
  const char *trouble = run_memcheck(&single, &transcript);
  scratch_remove();
  if (trouble) list_unconfirmed(log, trouble);
  if (transcript.use_count) {
    print_uses(&transcript, &single.options);
    if (single.options.abort_on_error) end_by_signal(SIGABRT);
    exit(single.options.exitcode ?: 1);
  }
  if (WIFSIGNALED(single.status)) end_by_signal(WTERMSIG(single.status));
  exit(WEXITSTATUS(single.status));
}
