#include "replay/smoke_test.h"

#include "common/options.h"
#include "findings/report.h"
#include "util/child.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LARGEST_FILLER = 1 << 20 };

/* Whether it is a complaint of glibc's dynamic linker. */
static bool is_from_linker(const char *line) {
  return strstr(line, ": error while loading shared libraries: ") ||
         strstr(line, ": symbol lookup error: ") || strstr(line, "' not found (required by ");
}

void smoke_test_count(struct smoke_test *smoke, const struct replay *replay) {
  if (replay->outcome == OUTCOME_EMPTY || replay->outcome == OUTCOME_UNREADABLE) return;
  smoke->runs++;
  smoke->hung |= replay->outcome == OUTCOME_HANG;
  smoke->status = replay->status;
  free(smoke->last_words);
  smoke->last_words = text_last_line(replay->errors);
  smoke->unloaded +=
      replay->outcome == OUTCOME_CLEAN && replay->status && is_from_linker(smoke->last_words);
  smoke->ignored += smoke->invocation->socket && strstr(replay->errors, SOCKET_INPUT_IGNORED);
  messages_show(&smoke->messages, replay->errors);
  if (smoke->watch.seen) return;
  char *report = format("%s", replay->report ?: "");
  struct finding finding;
  bool failed = report_next(&(struct report_reader){.rest = report}, &finding);
  snprintf(smoke->failure, sizeof smoke->failure, "%.63s", failed ? finding.kind : "");
  free(report);
}

static void take_replay(const struct replay *replay, void *smoke) {
  smoke_test_count(smoke, replay);
}

void smoke_test_try(struct smoke_test *smoke, const char *input) {
  struct pool *pool = pool_open(smoke->invocation, 1, REPLAY_PLAIN, take_replay, smoke);
  pool_watch(pool, &smoke->watch);
  pool_submit(pool, input, 0);
  pool_drain(pool);
}

bool smoke_test_passed(const struct smoke_test *smoke) {
  return smoke->watch.seen && smoke->unloaded < smoke->runs && smoke->ignored < smoke->runs;
}

/* A program may turn an input down by its size, without opening it. */
static void try_other_sizes(struct smoke_test *smoke) {
  const char *filler = scratch_path("filler");
  for (off_t size = 1; size <= LARGEST_FILLER && !smoke->watch.seen && !smoke->hung; size *= 16) {
    int file = file_create(filler);
    if (ftruncate(file, size) != 0)
      fail(STATUS_FAILED, "cannot write %s: %s", filler, strerror(errno));
    close(file);
    smoke_test_try(smoke, filler);
  }
}

static const char *remedy_for_untouched(const struct invocation *invocation) {
  if (invocation->socket) return "Check that it starts, and that it listens on that socket";
  if (invocation->fixed_file)
    return format("The input is written to %s; check that the program reads that file",
                  invocation->fixed_file);
  if (invocation_names_input(invocation))
    return "Check its options and the place of @@, or leave @@ out if it reads the standard input";
  return "Without @@ the input is the standard input; if the program takes a file, write @@ in "
         "the place of its name";
}

const char *smoke_test_complaint(struct smoke_test *smoke) {
  if (!smoke->runs || smoke_test_passed(smoke)) return NULL;
  const char *name = *smoke->invocation->words, *words = format("%.400s", smoke->last_words);
  if (smoke->unloaded == smoke->runs)
    return format("%s cannot load: %s. Install the library that it was built with, or name its "
                  "folder in LD_LIBRARY_PATH",
                  name, words);
  if (smoke->ignored == smoke->runs)
    return format("%s takes clients on %s, but never reads from one; check its settings, and its "
                  "own messages in a run by hand",
                  name, smoke->invocation->socket);
  int status = smoke->status;
  const char *message = after(words, MESSAGE_PREFIX), *failure = format("%s", smoke->failure);
  if (!smoke->invocation->socket) try_other_sizes(smoke);
  if (smoke->watch.seen) return NULL;
  if (smoke->hung) {
    note("%s had not touched its input after %u ms", name, smoke->invocation->timeout);
    return NULL;
  }
  if (*failure)
    return format("%s fails with %s before it touches its input; run it by hand to see where", name,
                  failure);
  if (message && WIFEXITED(status) && WEXITSTATUS(status) == 1)
    return format("%s ends before it touches its input, and the runtime says: %s", name, message);
  const char *end = format("%s%s%s", child_describe(status), *words ? ", after: " : "", words);
  /* What a shell or env gives for a command that it cannot start. */
  if (WIFEXITED(status) &&
      (WEXITSTATUS(status) == STATUS_CANNOT_RUN || WEXITSTATUS(status) == STATUS_NOT_FOUND))
    return format("%s cannot start (%s). Install what it lacks, or correct its path", name, end);
  return format("`%s` never touches its input (%s). %s", invocation_text(smoke->invocation), end,
                remedy_for_untouched(smoke->invocation));
}
