#include "replay/smoke_test.h"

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

void probe_count(struct probe *probe, const struct replay *replay) {
  if (replay->ending == ENDING_EMPTY || replay->ending == ENDING_UNREADABLE) return;
  probe->runs++;
  probe->hung |= replay->ending == ENDING_HANG;
  probe->status = replay->status;
  free(probe->last_words);
  probe->last_words = text_last_line(replay->errors);
  probe->unloaded +=
      replay->ending == ENDING_CLEAN && replay->status && is_from_linker(probe->last_words);
  messages_show(&probe->messages, replay->errors);
  if (probe->touch.seen) return;
  char *report = format("%s", replay->report ?: "");
  struct finding finding;
  bool failed = report_next(&(struct report_reader){.rest = report}, &finding);
  snprintf(probe->failure, sizeof probe->failure, "%.63s", failed ? finding.kind : "");
  free(report);
}

static void take_replay(const struct replay *replay, void *probe) { probe_count(probe, replay); }

void probe_try(struct probe *probe, const char *input) {
  struct pool *pool = pool_open(probe->recipe, 1, REPLAY_PLAIN, take_replay, probe);
  pool_watch(pool, &probe->touch);
  pool_submit(pool, input, 0);
  pool_drain(pool);
}

bool probe_is_content(const struct probe *probe) {
  return probe->touch.seen && probe->unloaded < probe->runs;
}

/* A program may turn an input down by its size, without opening it. */
static void try_other_sizes(struct probe *probe) {
  const char *filler = scratch_path("filler");
  for (off_t size = 1; size <= LARGEST_FILLER && !probe->touch.seen && !probe->hung; size *= 16) {
    int file = file_create(filler);
    if (ftruncate(file, size) != 0)
      fail(STATUS_FAILED, "cannot write %s: %s", filler, strerror(errno));
    close(file);
    probe_try(probe, filler);
  }
}

static const char *remedy_for_untouched(const struct recipe *recipe) {
  if (recipe->fixed_file)
    return format("The input is written to %s; check that the program reads that file",
                  recipe->fixed_file);
  if (recipe_names_input(recipe))
    return "Check its options and the place of @@, or leave @@ out if it reads the standard input";
  return "Without @@ the input is the standard input; if the program takes a file, write @@ in "
         "the place of its name";
}

const char *probe_complaint(struct probe *probe) {
  if (!probe->runs || probe_is_content(probe)) return NULL;
  const char *name = *probe->recipe->words, *words = format("%.400s", probe->last_words);
  if (probe->unloaded == probe->runs)
    return format("%s cannot load: %s. Install the library that it was built with, or name its "
                  "folder in LD_LIBRARY_PATH",
                  name, words);
  int status = probe->status;
  const char *message = after(words, MESSAGE_PREFIX), *failure = format("%s", probe->failure);
  try_other_sizes(probe);
  if (probe->touch.seen) return NULL;
  if (probe->hung) {
    note("%s had not touched its input after %u ms", name, probe->recipe->timeout);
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
  return format("`%s` never touches its input (%s). %s", recipe_text(probe->recipe), end,
                remedy_for_untouched(probe->recipe));
}
