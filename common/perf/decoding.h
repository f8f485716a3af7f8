/* What the decoders of LBR and BTS have in common. */
#ifndef RETTOKEN_COMMON_PERF_DECODING_H
#define RETTOKEN_COMMON_PERF_DECODING_H

#include "common/perf/ring.h"

/* An entry of a branch stack, and equally a record of BTS. */
struct branch {
  uint64_t source, target, flags;
};

/* Each is a key of the stats file; docs/hardware-tracing.md explains them. */
#define TRACE_COUNTS(COUNT)                                                                        \
  COUNT(branches)                                                                                  \
  COUNT(samples)                                                                                   \
  COUNT(ambiguous)                                                                                 \
  COUNT(gaps)                                                                                      \
  COUNT(switches)                                                                                  \
  COUNT(throttled)                                                                                 \
  COUNT(throttled_runs)                                                                            \
  COUNT(lost)                                                                                      \
  COUNT(truncated)                                                                                 \
  COUNT(malformed)

struct trace_counts {
#define COUNT(name) unsigned long name;
  TRACE_COUNTS(COUNT)
#undef COUNT
};

/* Where a decoder's findings go. */
struct sink {
  bool (*is_traced)(uintptr_t address);
  void (*take)(uintptr_t source, uintptr_t target); /* in the order of execution */
  struct trace_counts *counts;
};

static inline bool sink_wants(const struct sink *sink, const struct branch *branch) {
  return sink->is_traced(branch->source) && sink->is_traced(branch->target);
}

static inline void sink_offer(const struct sink *sink, const struct branch *branch) {
  if (!sink_wants(sink, branch)) return;
  sink->counts->branches++;
  sink->take(branch->source, branch->target);
}

/* Like ring_take, but counts what it passes over. Returns false once the ring is empty. */
static inline bool sink_next_record(const struct sink *sink, const struct ring *ring,
                                    struct perf_event_header *record, size_t room) {
  enum ring_result result;
  while ((result = ring_take(ring, record, room)) > RING_RECORD) sink->counts->malformed++;
  return result == RING_RECORD;
}

/* PERF_RECORD_LOST */
struct lost_record {
  struct perf_event_header header;
  uint64_t id, count;
};

static inline void sink_note_loss(const struct sink *sink, const struct lost_record *record) {
  if (record->header.size < sizeof *record)
    sink->counts->malformed++;
  else
    sink->counts->lost += record->count;
}

#endif
