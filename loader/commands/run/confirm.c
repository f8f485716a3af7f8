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

/* Memcheck's time limit is derived from a timeout for a plain run. Here that timeout is
 * TIMEOUT_FACTOR times the duration of the first run, plus the margin. */
enum { TIMEOUT_FACTOR = 10, TIMEOUT_MARGIN_MS = 1000, ERRORS_KEPT = 4096 };

struct confirmation {
  const char *path, *preload, *folder, *suspect_log;
  char **words;
  struct options options;
  struct stdin_tee tee;
  int status; /* of the first run */
  uint64_t duration;
};

void confirm_require(const char *path) {
  if (engine_is_attached()) fail(STATUS_USAGE, CONFIRM_UNDER_FUZZER);
  if (binary_read(path).script)
    fail(STATUS_USAGE, "--confirm: %s is a script; name the program that it runs", path);
  if (!has_uninit_code(path))
    fail(STATUS_USAGE,
         "--confirm: no part of %s is in mode uninit; build it with RETTOKEN_MODE=uninit, or name "
         "in LD_PRELOAD such a library that it loads later",
         path);
}

/* Returns false if it had to be killed at the deadline. */
static bool run(struct confirmation *confirmation, struct launch launch, uint64_t deadline,
                int *status) {
  launch.input = stdin_tee_begin(&confirmation->tee);
  launch.context = confirmation;
  pid_t child = child_start(&launch);
  close(launch.input);
  bool ended;
  while (!(ended = child_ended(child, status)) && clock_now() < deadline)
    child_quit_on(child_wait(&(struct pollfd){0}, 0, deadline));
  if (!ended) *status = child_kill(child);
  stdin_tee_end(&confirmation->tee);
  return ended;
}

static void prepare_native(const void *context) {
  const struct confirmation *confirmation = context;
  set_variable("LD_PRELOAD", confirmation->preload);
  environment_log_suspects(confirmation->suspect_log);
}

static void run_natively(struct confirmation *confirmation) {
  uint64_t start = clock_now();
  run(confirmation,
      (struct launch){.words = (const char *const *)confirmation->words,
                      .path = confirmation->path,
                      .output = STDOUT_FILENO,
                      .errors = STDERR_FILENO,
                      .stop_signal = SIGTERM,
                      .prepare = prepare_native},
      UINT64_MAX, &confirmation->status);
  confirmation->duration = clock_now() - start;
}

static void prepare_memcheck(const void *context) {
  const struct confirmation *confirmation = context;
  set_variable("LD_PRELOAD", confirmation->preload);
  environment_for_replay(format("%s/report", confirmation->folder), false, false);
  memcheck_prepare();
}

/* Returns why the run proves nothing, or NULL. */
static const char *run_memcheck(struct confirmation *confirmation, struct memcheck_output *output) {
  if (!memcheck_find()) return MEMCHECK_MISSING "; " MEMCHECK_REMEDY;
  struct arguments words = memcheck_words(confirmation->folder, confirmation->path,
                                          (const char *const *)confirmation->words + 1);
  const char *errors = scratch_path("errors");
  uint64_t limit = memcheck_limit(TIMEOUT_FACTOR * confirmation->duration + TIMEOUT_MARGIN_MS);
  struct launch launch = {
      .words = words.items, .errors = file_create(errors), .prepare = prepare_memcheck};
  int status;
  bool ended = run(confirmation, launch, clock_now() + limit, &status);
  *output = memcheck_output_read(memcheck_collect(confirmation->folder));
  if (output->error_count) return NULL;
  if (!ended) return format("Memcheck did not finish in %" PRIu64 " ms", limit);
  /* A first run that failed may have been ended by a check that is off under Valgrind. */
  return memcheck_trouble(output, status, checked(file_tail(errors, ERRORS_KEPT)),
                          confirmation->status ? STATUS_UNKNOWN : 0);
}

static int by_text(const void *a, const void *b) { return strcmp(a, b); }

static void list_unconfirmed(char *log, const char *trouble) {
  void *places = NULL;
  for (struct suspect_log_entry entry; suspect_log_next(&log, &entry);)
    if (*(const char **)checked(tsearch(entry.place, &places, by_text)) == entry.place)
      note("unconfirmed suspect at %s", entry.place);
  note("uses of uninitialised values cannot be confirmed: %s", trouble);
}

/* The first run logged its suspects to our file. If the user asked for a log too, append them
 * there. */
static void extend_users_log(const char *path, const char *log) {
  FILE *file = *path && log ? fopen(path, "ae") : NULL;
  if (*path && log && !file) note("cannot write %s: %s", path, strerror(errno));
  if (!file) return;
  fputs(log, file);
  file_close_stream(file, path);
}

static void print_errors(const struct memcheck_output *output, const struct options *options) {
  const char *log_path = options->log_path;
  FILE *out = is_one_of(log_path, "stdout") ? stdout : stderr;
  if (!is_one_of(log_path, "|stdout|stderr"))
    out = fopen(format("%s.%d", log_path, getpid()), "ae") ?: stderr;
  for (size_t i = 0; i < output->error_count; i++)
    uninit_error_print(out, &output->errors[i], options->strip_path_prefix);
  fflush(out);
}

/* Ends by the signal, without a core dump: that would show the loader, not the program. */
static _Noreturn void end_by_signal(int number) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  raise(number);
  exit(128 + number);
}

void confirm_run(const char *path, char **words, const char *preload) {
  child_init();
  struct confirmation confirmation = {.path = path,
                                      .preload = preload,
                                      .folder = scratch_path("."),
                                      .suspect_log = scratch_path("suspects"),
                                      .words = words,
                                      .options = environment_options()};
  run_natively(&confirmation);
  char *log = file_head(confirmation.suspect_log, LONGEST_SUSPECT_LOG);
  extend_users_log(confirmation.options.suspect_log, log);
  struct memcheck_output output = {0};
  const char *trouble = run_memcheck(&confirmation, &output);
  scratch_remove();
  if (trouble) list_unconfirmed(log, trouble);
  if (output.error_count) {
    print_errors(&output, &confirmation.options);
    if (confirmation.options.abort_on_error) end_by_signal(SIGABRT);
    exit(confirmation.options.exitcode ?: 1);
  }
  if (WIFSIGNALED(confirmation.status)) end_by_signal(WTERMSIG(confirmation.status));
  exit(WEXITSTATUS(confirmation.status));
}
