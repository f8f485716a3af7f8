#include "commands/triage/kept.h"

#include "commands/triage/build.h"
#include "util/files.h"
#include "util/util.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

struct work {
  const struct kept *kept;
  struct bugs *bugs;
  bool *reproduced; /* by report: its input fails in some way */
  bool *oversized;  /* by report: its input ends at a large request */
  struct build program;
};

static char *beside(const char *report, const char *suffix) {
  return format("%.*s.%s", (int)(strlen(report) - strlen(".txt")), report, suffix);
}

static void take_replay(const struct replay *replay, void *context) {
  struct work *work = context;
  if (replay->outcome != OUTCOME_FINDING) return;
  work->reproduced[replay->tag] = true;
  work->oversized[replay->tag] |= bypass_is_large_request(replay->report);
  bugs_add(work->bugs, replay);
}

/* Replays the inputs that were kept with the reports. A fuzzer saves a crash only if its coverage
 * is new, so they may be nowhere else. */
static void replay_inputs(struct work *work, struct bypass bypass) {
  const struct kept *kept = work->kept;
  struct pool *pool = pool_open(kept->invocation, kept->jobs, REPLAY_PLAIN, take_replay, work);
  pool_bypass(pool, bypass);
  bugs_close(work->bugs);
  for (size_t i = 0; i < kept->reports->count; i++)
    if (!bypass.large_requests || work->oversized[i])
      pool_submit(pool, beside(kept->reports->items[i], "input"), i);
  pool_drain(pool);
  bugs_identify(work->bugs, kept->invocation, kept->jobs);
}

/* Returns why the report is set aside, or NULL. */
static const char *take_report(const struct work *work, size_t index) {
  const char *path = work->kept->reports->items[index], *reason = NULL;
  char *report = file_head(path, LONGEST_REPORT);
  if (!report) return format("unreadable (%s)", strerror(errno));
  char *text = format("%s", report);
  struct finding finding;
  if (!report_next(&(struct report_reader){.rest = text}, &finding)) {
    reason = "not a report";
  } else if (work->oversized[index] && bypass_repeats_large_request(&finding)) {
    /* The request is listed already. */
  } else if (build_made_report(&work->program, path, beside(path, "build"), &finding)) {
    const char *input = beside(path, "input");
    struct stat file;
    bool known = stat(input, &file) == 0 && S_ISREG(file.st_mode);
    bugs_add_unreproduced(work->bugs, report, known ? input : NULL, known ? file.st_size : 0);
  } else if (!work->reproduced[index]) {
    reason =
        format("%s in a build that has changed since, and it does not reproduce", finding.kind);
  }
  free(text);
  free(report);
  return reason;
}

static int by_name(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void kept_add_bugs(const struct kept *kept, struct bugs *bugs) {
  size_t count = kept->reports->count;
  if (!count) return;
  qsort((void *)kept->reports->items, count, sizeof(char *), by_name);
  struct work work = {kept, bugs, checked(calloc(count, sizeof(bool))),
                      checked(calloc(count, sizeof(bool))),
                      build_of_program(kept->invocation, kept->named)};
  replay_inputs(&work, (struct bypass){0});
  if (kept->ignore) replay_inputs(&work, (struct bypass){.ignore = kept->ignore});
  if (memchr(work.oversized, true, count))
    replay_inputs(&work, (struct bypass){kept->ignore, .large_requests = true});
  bugs_close(bugs);
  for (size_t i = 0; i < count; i++) {
    const char *reason = take_report(&work, i);
    if (reason) kept->set_aside(kept->reports->items[i], reason, kept->context);
  }
  bugs_identify(bugs, kept->invocation, kept->jobs);
  free(work.reproduced);
  free(work.oversized);
}
