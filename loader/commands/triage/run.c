/* The steps of a triage, in their order. */
#include "commands/triage/triage.h"

#include "commands/triage/baseline.h"
#include "commands/triage/ignoring.h"
#include "commands/triage/kept.h"
#include "commands/triage/memory.h"
#include "commands/triage/replays.h"
#include "commands/triage/results.h"
#include "commands/triage/shrink.h"
#include "findings/known.h"
#include "findings/print.h"
#include "util/files.h"
#include "util/machine.h"
#include "util/util.h"

#include <errno.h>
#include <string.h>

enum { USUAL_FRAMES = 3 };

static void set_report_aside(const char *report, const char *reason, void *tally) {
  tally_skip(tally, REMARK_REPORT, report, reason);
}

static void add_kept_reports(struct replays *replays) {
  const struct triage_request *request = replays->request;
  size_t before = bugs_seen(replays->bugs);
  kept_add_bugs(&(struct kept){&request->inputs->reports, request->invocation, replays->ignore,
                               request->program_is_named, request->jobs, set_report_aside,
                               replays->tally},
                replays->bugs);
  replays->tally->failing += bugs_seen(replays->bugs) - before;
}

static void print_bugs(enum result_format style, const struct bugs *bugs,
                       const struct unconfirmed_groups *unconfirmed,
                       const struct invocation *invocation) {
  if (style == FORMAT_JSON)
    print_json(stdout, bugs, unconfirmed, invocation);
  else if (style == FORMAT_SARIF)
    print_sarif(stdout, bugs, unconfirmed);
  else
    print_text(stdout, bugs, unconfirmed);
}

/* `request` has no gaps. */
static struct triage_result run(const struct triage_request *request, const struct bugs *earlier) {
  if (request->results && !folder_make(request->results))
    fail(STATUS_FAILED, "cannot write to %s: %s; name another folder with -o", request->results,
         strerror(errno));
  struct ignoring ignoring = ignoring_gather(request);
  memory_limit_apply(request);

  struct bugs bugs = {.frames = request->frames};
  struct tally tally = tally_open(request->results);
  struct replays replays = {
      .request = request, .ignore = ignoring.file, .bugs = &bugs, .tally = &tally};
  replays_run(&replays);
  add_kept_reports(&replays);
  if (earlier) baseline_compare(&bugs, earlier, request, ignoring.file);
  ignoring_mark(&ignoring, &bugs);
  bugs_put_in_order(&bugs);

  struct unconfirmed_groups unconfirmed = suspect_inputs_unconfirmed(&replays.suspect_inputs);
  const struct results results = {request, &bugs, &unconfirmed};
  results_keep(&results, tally_close(&tally));
  if (request->tmin) shrink_inputs(&results);
  scratch_remove(); /* now, since a reader that stops early ends us with SIGPIPE */

  print_bugs(request->format, &bugs, &unconfirmed, request->invocation);
  if (!request->quiet)
    tally_print(request->format == FORMAT_TEXT ? stdout : stderr, &tally, &bugs,
                &replays.suspect_inputs);
  struct bug_counts counts = bugs_count(&bugs);
  return (struct triage_result){.bugs = counts.active,
                                .ignored = counts.ignored,
                                .failing = tally.failing,
                                .not_reproduced = tally.remarks[REMARK_CLEAN],
                                .slow = tally.remarks[REMARK_SLOW],
                                .skipped = tally.skipped};
}

struct triage_result triage_run(const struct triage_request *given) {
  struct triage_request request = *given;
  struct invocation invocation = *given->invocation;
  request.invocation = &invocation;
  request.jobs = request.jobs ?: machine_cores();
  request.frames = request.frames ?: USUAL_FRAMES;
  if (!request.baseline) return run(&request, NULL);
  struct bugs earlier = known_bugs_read(known_bugs_file(request.baseline));
  baseline_prepare(&earlier, request.inputs, &invocation);
  return run(&request, &earlier);
}
