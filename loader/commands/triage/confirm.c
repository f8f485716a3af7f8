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
  const struct confirm_request *request;
  struct verdict_cache cache;
  bool saw_suspect;
  const char *label; /* of the pass under way */
  size_t done, total;
};

static void leave_unconfirmed(struct suspect_input *item, const char *reason) {
  item->state = SUSPECT_UNCONFIRMED;
  item->reason = reason;
}

static size_t leave_rest_unconfirmed(const struct suspect_inputs *suspect_inputs,
                                     const char *reason) {
  size_t count = suspect_inputs_count(suspect_inputs, SUSPECT_OPEN);
  for (size_t i = 0; i < suspect_inputs->count; i++)
    if (suspect_inputs->items[i]->state == SUSPECT_OPEN)
      leave_unconfirmed(suspect_inputs->items[i], reason);
  return count;
}

static void settle(const struct work *work, struct suspect_input *item,
                   const struct memcheck_output *output, bool hung) {
  for (size_t i = 0; i < output->error_count; i++)
    bugs_add_uninit_error(work->request->bugs, &output->errors[i], item->input, item->size);
  item->state = output->error_count ? SUSPECT_CONFIRMED : SUSPECT_HARMLESS;
  if (hung)
    leave_unconfirmed(item, format("Memcheck did not finish in %" PRIu64 " ms; raise --timeout",
                                   work->cache.limit));
}

static void recall(const struct work *work, struct suspect_input *item) {
  struct memcheck_output output;
  bool hung;
  if (!verdict_cache_find(&work->cache, item->content, &output, &hung)) return;
  settle(work, item, &output, hung);
  memcheck_output_free(&output);
}

/* Counts the replay, and returns its input's entry; or NULL if the program never ran. */
static struct suspect_input *item_of(struct work *work, const struct replay *replay) {
  progress_bar(work->label, ++work->done, work->total);
  struct suspect_input *item = work->request->suspect_inputs->items[replay->tag];
  if (replay->outcome != OUTCOME_EMPTY && replay->outcome != OUTCOME_UNREADABLE) return item;
  leave_unconfirmed(item, replay_reason(replay, work->request->invocation));
  return NULL;
}

static bool logs_known_site(const struct replay *replay, const struct suspect_input *item) {
  char *log = checked(strdup(replay->suspects)), *rest = log;
  bool found = false;
  for (struct suspect_log_entry entry; !found && suspect_log_next(&rest, &entry);)
    found = suspect_input_has_site(item, entry.site);
  free(log);
  return found;
}

/* Takes the replay under the usual fill, which shows where an input's suspects are. The input
 * adopts the logged sites if its name gave none, or if none of those that it gave was logged, as
 * after the program was built again. */
static void take_first_fill(const struct replay *replay, void *context) {
  struct work *work = context;
  work->saw_suspect |= *replay->suspects != 0;
  struct suspect_input *item = item_of(work, replay);
  if (!item) return;
  if (replay->outcome == OUTCOME_CLEAN) item->native_status = replay->status;
  bool adopts = item->unnamed || !logs_known_site(replay, item);
  char *log = checked(strdup(replay->suspects)), *rest = log;
  for (struct suspect_log_entry entry; suspect_log_next(&rest, &entry);) {
    if (adopts) suspect_input_add_site(item, entry.site);
    if (!item->place && entry.site == *item->sites) item->place = checked(strdup(entry.place));
  }
  free(log);
}

static void take_other_fill(const struct replay *replay, void *work) {
  struct suspect_input *item = item_of(work, replay);
  if (item && replay->outcome != OUTCOME_HANG && !logs_known_site(replay, item))
    item->state = SUSPECT_HARMLESS;
}

static void take_memcheck(const struct replay *replay, void *context) {
  struct work *work = context;
  struct suspect_input *item = item_of(work, replay);
  if (!item) return;
  struct memcheck_output output = memcheck_output_read(replay->report);
  bool hung = replay->outcome == OUTCOME_HANG && !output.error_count;
  const char *trouble =
      output.error_count || hung
          ? NULL
          : memcheck_trouble(&output, replay->status, replay->errors, item->native_status);
  if (trouble) {
    leave_unconfirmed(item, trouble);
  } else {
    verdict_cache_keep(&work->cache, item->content, &output, hung);
    settle(work, item, &output, hung);
  }
  memcheck_output_free(&output);
}

static bool is_due(const struct suspect_input *item, enum replay_kind kind) {
  bool screens = kind == REPLAY_OPPOSITE_FILL || kind == REPLAY_RARE_FILL;
  return item->state == SUSPECT_OPEN && !(screens && item->strong);
}

static void run_pass(struct work *work, const char *label, enum replay_kind kind,
                     void (*take)(const struct replay *, void *), uint64_t deadline) {
  const struct suspect_inputs *suspect_inputs = work->request->suspect_inputs;
  work->label = label;
  work->done = work->total = 0;
  for (size_t i = 0; i < suspect_inputs->count; i++)
    work->total += is_due(suspect_inputs->items[i], kind);
  if (!work->total) return;
  progress_bar(label, 0, work->total);
  struct pool *pool = pool_open(work->request->invocation, work->request->jobs, kind, take, work);
  for (size_t i = 0; i < suspect_inputs->count && clock_now() < deadline; i++)
    if (is_due(suspect_inputs->items[i], kind))
      pool_submit(pool, suspect_inputs->items[i]->input, i);
  pool_drain(pool);
  progress_clear();
}

size_t confirm_suspects(const struct confirm_request *request) {
  struct suspect_inputs *suspect_inputs = request->suspect_inputs;
  if (!suspect_inputs->count) return 0;
  struct work work = {.request = request,
                      .cache = verdict_cache_open(request->results, request->invocation)};
  for (size_t i = 0; i < suspect_inputs->count; i++) recall(&work, suspect_inputs->items[i]);
  run_pass(&work, "locating", REPLAY_PLAIN, take_first_fill, UINT64_MAX);
  /* A program in another mode logs no suspects, so every input would seem harmless. The file does
   * not show the mode of a script's program or of a library that is loaded late, so a logged
   * suspect also counts as proof. */
  if (!work.saw_suspect && !has_uninit_code(request->invocation->path))
    leave_rest_unconfirmed(suspect_inputs,
                           "the program is not in mode uninit; name the build that was made "
                           "with RETTOKEN_MODE=uninit");
  run_pass(&work, "screening", REPLAY_RARE_FILL, take_other_fill, UINT64_MAX);
  run_pass(&work, "screening", REPLAY_OPPOSITE_FILL, take_other_fill, UINT64_MAX);
  suspect_inputs_sort(suspect_inputs);
  if (!memcheck_find()) {
    if (leave_rest_unconfirmed(suspect_inputs, MEMCHECK_MISSING))
      note(MEMCHECK_MISSING ", so suspects stay unconfirmed; " MEMCHECK_REMEDY
                            ", and run `rettoken triage` again");
    return 0;
  }
  run_pass(&work, "confirming", REPLAY_MEMCHECK, take_memcheck,
           request->seconds ? clock_now() + request->seconds * 1000ULL : UINT64_MAX);
  return leave_rest_unconfirmed(suspect_inputs, "the time for Memcheck ran out");
}
