#include "commands/triage/baseline.h"

#include "commands/triage/grouping.h"
#include "util/progress.h"
#include "util/util.h"

#include <stdlib.h>
#include <string.h>

void baseline_prepare(const struct bugs *earlier, struct inputs *inputs,
                      struct invocation *invocation) {
  for (size_t i = 0; i < earlier->count; i++) {
    invocation->leaks |= is_one_of(earlier->items[i]->kind, LEAK_KIND);
    inputs->has_out_of_memory |= is_one_of(earlier->items[i]->kind, OUT_OF_MEMORY_KIND);
  }
}

static bool mark_by_id(struct bugs *bugs, const struct bug *old) {
  bool found = false;
  for (size_t i = 0; i < bugs->count; i++) {
    struct bug *bug = bugs->items[i];
    if (!bug_has_id(bug, old->id) && !bug_has_id(old, bug->id)) continue;
    bug->novelty = BUG_KNOWN;
    found = true;
  }
  return found;
}

/* An edit above a bug changes its line, and so its id. It is still the same bug if its input fails
 * in the same way and the same function. */
static bool has_only_moved(const struct bug *bug, const struct bug *old) {
  return strcmp(bug->kind, old->kind) == 0 && bug->frames->function && old->frames->function &&
         strcmp(bug->frames->function, old->frames->function) == 0;
}

struct work {
  struct bugs *bugs;
  struct arguments *reports; /* by earlier bug: those of its input */
  bool *replayed;
  bool met_large_request;
};

static void take_replay(const struct replay *replay, void *context) {
  struct work *work = context;
  work->replayed[replay->tag] |=
      replay->outcome != OUTCOME_UNREADABLE && replay->outcome != OUTCOME_EMPTY;
  if (!replay->report) return;
  work->met_large_request |= bypass_is_large_request(replay->report);
  bugs_add(work->bugs, replay);
  arguments_add(&work->reports[replay->tag], format("%s", replay->report));
}

static void replay_missing(struct work *work, const struct bugs *earlier,
                           const struct triage_request *request, struct bypass bypass) {
  struct pool *pool =
      pool_open(request->invocation, request->jobs, REPLAY_PLAIN, take_replay, work);
  pool_bypass(pool, bypass);
  bugs_close(work->bugs);
  for (size_t i = 0; i < earlier->count; i++) {
    progress_bar("comparing", i, earlier->count);
    const struct bug *old = earlier->items[i];
    if (old->input && !mark_by_id(work->bugs, old)) pool_submit(pool, old->input, i);
  }
  pool_drain(pool);
  progress_clear();
  bugs_identify(work->bugs, request->invocation, request->jobs);
}

/* Returns whether one of the reports shows the earlier bug at another line. */
static bool mark_if_moved(struct bugs *bugs, const struct bug *old,
                          const struct arguments *reports) {
  for (size_t i = 0; i < reports->count; i++) {
    struct bug *bug;
    for (size_t position = 0; (bug = bugs_find(bugs, reports->items[i], position)); position++) {
      if (!has_only_moved(bug, old)) continue;
      bug->novelty = BUG_KNOWN;
      bug_add_former_id(bug, strtoull(old->id, NULL, 16));
      return true;
    }
  }
  return false;
}

void baseline_compare(struct bugs *bugs, const struct bugs *earlier,
                      const struct triage_request *request, const char *ignore) {
  struct work work = {bugs, checked(calloc(earlier->count + 1, sizeof *work.reports)),
                      checked(calloc(earlier->count + 1, sizeof *work.replayed)), false};
  replay_missing(&work, earlier, request, (struct bypass){0});
  if (ignore) replay_missing(&work, earlier, request, (struct bypass){.ignore = ignore});
  if (work.met_large_request)
    replay_missing(&work, earlier, request, (struct bypass){ignore, .large_requests = true});
  struct bugs fixed = {0};
  for (size_t i = 0; i < earlier->count; i++) {
    struct bug *old = earlier->items[i];
    if (mark_by_id(bugs, old) || mark_if_moved(bugs, old, &work.reports[i])) continue;
    if (!work.replayed[i])
      note("the bug %s counts as fixed, but its own input is not there to prove that", old->id);
    old->novelty = BUG_FIXED;
    bugs_append(&fixed, old);
  }
  for (size_t i = 0; i < bugs->count; i++)
    if (bugs->items[i]->novelty == NOT_COMPARED) bugs->items[i]->novelty = BUG_NEW;
  for (size_t i = 0; i < fixed.count; i++) bugs_append(bugs, fixed.items[i]);
  bugs->compared = true;
  free((void *)fixed.items);
  free(work.reports);
  free(work.replayed);
}
