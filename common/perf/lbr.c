#include "common/perf/lbr.h"

#include <string.h>

enum { BEFORE_STACK = offsetof(struct lbr_sample, stack) };

/* Whether `next`, after its `fresh` newest entries, repeats the start of `last`. The flags are
 * compared too: they hold a branch's cycles, which often tell the turns of a loop apart. */
static bool overlaps(const struct lbr_sample *last, const struct lbr_sample *next, size_t fresh) {
  size_t old = next->size - fresh;
  return old <= last->size &&
         memcmp(next->stack + fresh, last->stack, old * sizeof *last->stack) == 0;
}

static bool any_wanted(const struct sink *sink, const struct branch *first,
                       const struct branch *end) {
  while (first < end && !sink_wants(sink, first)) first++;
  return first < end;
}

/* How many of a sample's entries are new: no more than the events since the last sample, and so
 * many that the rest overlap it. In a loop several numbers do. Then the top of the stack decides if
 * it can; otherwise the largest is taken, which is right if only recorded branches are events. */
static size_t count_fresh(struct lbr *lbr, const struct lbr_sample *next, const struct sink *sink) {
  const struct lbr_sample *last = &lbr->last;
  uint64_t events = lbr->was_throttled ? UINT64_MAX : next->events - last->events;
  lbr->was_throttled = false;
  bool overran = events > lbr->depth;
  sink->counts->gaps += overran;
  if (!last->size) return next->size;

  lbr->top_moves |= next->top != last->top;
  size_t moved = (next->top - last->top) % lbr->depth;
  /* Entries that the kernel has filtered out moved the top as well. */
  bool top_decides =
      lbr->top_moves && moved <= lesser(events, next->size - 1) && overlaps(last, next, moved);

  /* After `depth` events a full stack may be all new, whatever it looks like. */
  bool may_be_all =
      events >= lbr->depth && next->size == lbr->depth && (overran || !top_decides || moved == 0);
  if (may_be_all && lbr->top_moves && moved == 0 && !top_decides) return next->size;

  size_t least = SIZE_MAX, most = next->size;
  for (size_t fresh = 0; fresh <= lesser(events, next->size - 1); fresh++) {
    if (!overlaps(last, next, fresh) || (top_decides && fresh != moved)) continue;
    least = lesser(least, fresh);
    most = fresh;
  }
  if (least == SIZE_MAX)
    sink->counts->gaps += !overran && !may_be_all;
  else if (any_wanted(sink, next->stack + least, next->stack + (may_be_all ? next->size : most)))
    sink->counts->ambiguous++;
  return most;
}

static void take_sample(struct lbr *lbr, const struct lbr_sample *sample, const struct sink *sink) {
  size_t bytes = sample->header.size;
  sink->counts->samples++;
  /* The kernel may leave out the top of an empty stack. */
  if (bytes >= offsetof(struct lbr_sample, top) && sample->size == 0) return;
  if (bytes < BEFORE_STACK || sample->size > lbr->depth ||
      bytes != BEFORE_STACK + sample->size * sizeof *sample->stack) {
    sink->counts->malformed++;
    return;
  }
  for (size_t i = count_fresh(lbr, sample, sink); i-- > 0;) sink_offer(sink, &sample->stack[i]);
  memcpy(&lbr->last, sample, bytes);
}

void lbr_drain(struct lbr *lbr, const struct ring *records, const struct sink *sink) {
  union {
    struct perf_event_header header;
    struct lbr_sample sample;
    struct lost_record lost;
  } record;
  while (sink_next_record(sink, records, &record.header, sizeof record)) {
    switch (record.header.type) {
    case PERF_RECORD_SAMPLE: take_sample(lbr, &record.sample, sink); break;
    case PERF_RECORD_LOST: sink_note_loss(sink, &record.lost); break;
    case PERF_RECORD_THROTTLE: /* the counter stands still, but the program does not */
      sink->counts->throttled++;
      sink->counts->throttled_runs += !lbr->ever_throttled;
      lbr->was_throttled = lbr->ever_throttled = true;
      break;
    case PERF_RECORD_SWITCH: /* the kernel wipes the stack before the thread runs again */
      sink->counts->switches += !!(record.header.misc & PERF_RECORD_MISC_SWITCH_OUT);
      lbr->last.size = 0;
      break;
    default: break;
    }
  }
}
