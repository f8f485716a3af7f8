#include "commands/triage/confirm.h"

#include "findings/suspects.h"
#include "replay/memcheck.h"
#include "replay/verdict_cache.h"
#include "util/child.h"
#include "util/progress.h"
#include "util/util.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct work {
  const struct batch *batch;
  struct verdicts verdicts;
  bool saw_suspect;
  const char *label; /* of the pass under way */
  size_t done, total;
};

static void leave_unconfirmed(struct suspect_case *item, const char *reason) {
  item->state = CASE_UNCONFIRMED;
  item->reason = reason;
}

static size_t leave_rest_unconfirmed(const struct cases *cases, const char *reason) {
  size_t count = cases_count(cases, CASE_OPEN);
  for (size_t i = 0; i < cases->count; i++)
    if (cases->items[i]->state == CASE_OPEN) leave_unconfirmed(cases->items[i], reason);
  return count;
}

static void settle(const struct work *work, struct suspect_case *item,
                   const struct transcript *transcript, bool hung) {
  for (size_t i = 0; i < transcript->use_count; i++)
    bugs_add_use(work->batch->bugs, &transcript->uses[i], item->input, item->size);
  item->state = transcript->use_count ? CASE_CONFIRMED : CASE_HARMLESS;
  if (hung)
    leave_unconfirmed(item, format("Memcheck did not finish in %" PRIu64 " ms; raise --timeout",
                                   work->verdicts.limit));
}

static void recall(const struct work *work, struct suspect_case *item) {
  struct transcript transcript;
  bool hung;
  if (!verdicts_find(&work->verdicts, item->content, &transcript, &hung)) return;
  settle(work, item, &transcript, hung);
  transcript_free(&transcript);
}

/* Counts the replay, and returns its case; or NULL if the program never ran. */
static struct suspect_case *case_of(struct work *work, const struct replay *replay) {
  progress_bar(work->label, ++work->done, work->total);
  struct suspect_case *item = work->batch->cases->items[replay->tag];
  if (replay->ending != ENDING_EMPTY && replay->ending != ENDING_UNREADABLE) return item;
  leave_unconfirmed(item, replay_reason(replay, work->batch->recipe));
  return NULL;
}

static bool logs_known_site(const struct replay *replay, const struct suspect_case *item) {
  char *log = checked(strdup(replay->suspects)), *rest = log;
  bool found = false;
  for (struct sighting sighting; !found && suspect_log_next(&rest, &sighting);)
    found = case_has_site(item, sighting.site);
  free(log);
  return found;
}

/* An input with no site in its name takes those that it logs. So does one that logs none of its
 * own, as after the program was built again. */
static void take_first_fill(const struct replay *replay, void *context) {
  struct work *work = context;
  work->saw_suspect |= *replay->suspects != 0;
  struct suspect_case *item = case_of(work, replay);
  if (!item) return;
  if (replay->ending == ENDING_CLEAN) item->native_status = replay->status;
  bool adopts = item->unnamed || !logs_known_site(replay, item);
  char *log = checked(strdup(replay->suspects)), *rest = log;
  for (struct sighting sighting; suspect_log_next(&rest, &sighting);) {
    if (adopts) case_add_site(item, sighting.site);
    if (!item->place && sighting.site == *item->sites)
      item->place = checked(strdup(sighting.place));
  }
  free(log);
}

static void take_other_fill(const struct replay *replay, void *work) {
  struct suspect_case *item = case_of(work, replay);
  if (item && replay->ending != ENDING_HANG && !logs_known_site(replay, item))
    item->state = CASE_HARMLESS;
}

static void take_memcheck(const struct replay *replay, void *context) {
  struct work *work = context;
  struct suspect_case *item = case_of(work, replay);
  if (!item) return;
  struct transcript transcript = transcript_read(replay->report);
  bool hung = replay->ending == ENDING_HANG && !transcript.use_count;
  const char *trouble =
      transcript.use_count || hung
          ? NULL
          : memcheck_trouble(&transcript, replay->status, replay->errors, item->native_status);
  if (trouble) {
    leave_unconfirmed(item, trouble);
  } else {
    verdicts_keep(&work->verdicts, item->content, &transcript, hung);
    settle(work, item, &transcript, hung);
  }
  transcript_free(&transcript);
}

static bool is_due(const struct suspect_case *item, enum manner manner) {
  bool screens = manner == REPLAY_OPPOSITE_FILL || manner == REPLAY_RARE_FILL;
  return item->state == CASE_OPEN && !(screens && item->strong);
}

static void run_pass(struct work *work, const char *label, enum manner manner,
                     void (*take)(const struct replay *, void *), uint64_t deadline) {
  const struct cases *cases = work->batch->cases;
  work->label = label;
  work->done = work->total = 0;
  for (size_t i = 0; i < cases->count; i++) work->total += is_due(cases->items[i], manner);
  if (!work->total) return;
  progress_bar(label, 0, work->total);
  struct pool *pool = pool_open(work->batch->recipe, work->batch->jobs, manner, take, work);
  for (size_t i = 0; i < cases->count && clock_now() < deadline; i++)
    if (is_due(cases->items[i], manner)) pool_submit(pool, cases->items[i]->input, i);
  pool_drain(pool);
  progress_clear();
}

size_t batch_confirm(const struct batch *batch) {
  struct cases *cases = batch->cases;
  if (!cases->count) return 0;
  struct work work = {.batch = batch, .verdicts = verdicts_open(batch->results, batch->recipe)};
  for (size_t i = 0; i < cases->count; i++) recall(&work, cases->items[i]);
  run_pass(&work, "locating", REPLAY_PLAIN, take_first_fill, UINT64_MAX);
  /* In another mode every case would seem harmless. A logged suspect vouches for a script, or for a
   * library that is loaded late. */
  if (!work.saw_suspect && !memcheck_suits(batch->recipe->path))
    leave_rest_unconfirmed(cases, "the program is not in mode uninit; name the build that was made "
                                  "with RETTOKEN_MODE=uninit");
  run_pass(&work, "screening", REPLAY_RARE_FILL, take_other_fill, UINT64_MAX);
  run_pass(&work, "screening", REPLAY_OPPOSITE_FILL, take_other_fill, UINT64_MAX);
  cases_sort(cases);
  if (!memcheck_find()) {
    if (leave_rest_unconfirmed(cases, MEMCHECK_MISSING))
      note(MEMCHECK_MISSING ", so suspects stay unconfirmed; " MEMCHECK_REMEDY
                            ", and run `rettoken triage` again");
    return 0;
  }
  run_pass(&work, "confirming", REPLAY_MEMCHECK, take_memcheck,
           batch->seconds ? clock_now() + batch->seconds * 1000ULL : UINT64_MAX);
  return leave_rest_unconfirmed(cases, "the time for Memcheck ran out");
}
