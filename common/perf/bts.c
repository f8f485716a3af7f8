#include "common/perf/bts.h"

/* The kernel's driver stops tracing when the ring has less free room than this. */
enum { MARGIN = 4096 };

/* PERF_RECORD_AUX */
struct aux_record {
  struct perf_event_header header;
  uint64_t offset, size, flags;
};

static bool reports_truncation(const struct ring *records, const struct sink *sink) {
  union {
    struct perf_event_header header;
    struct aux_record aux;
    struct lost_record lost;
  } record;
  bool truncated = false;
  while (sink_next_record(sink, records, &record.header, sizeof record)) {
    if (record.header.type == PERF_RECORD_LOST) sink_note_loss(sink, &record.lost);
    if (record.header.type != PERF_RECORD_AUX) continue;
    if (record.header.size < sizeof record.aux)
      sink->counts->malformed++;
    else if (record.aux.flags & PERF_AUX_FLAG_TRUNCATED)
      truncated = true;
  }
  return truncated;
}

/* Branches lie at multiples of their size from the ring's start, so none goes round its end. Places
 * that the driver has skipped have a source of 0. Returns where the next branch will be. */
static uint64_t decode(const struct ring *aux, uint64_t position, uint64_t head,
                       const struct sink *sink) {
  for (;;) {
    size_t at = position & (aux->size - 1);
    size_t step = lesser(sizeof(struct branch) - at % sizeof(struct branch), aux->size - at);
    if (step > head - position) return position;
    if (step == sizeof(struct branch)) sink_offer(sink, (const struct branch *)(aux->bytes + at));
    position += step;
  }
}

bool bts_drain(const struct ring *records, const struct ring *aux, const struct sink *sink) {
  unsigned long lost = sink->counts->lost;
  bool truncated = reports_truncation(records, sink);
  uint64_t tail = *aux->tail, head = ring_head(aux);
  bool sound = head - tail <= aux->size;
  sink->counts->malformed += !sound;
  ring_release(aux, sound ? decode(aux, tail, head, sink) : head);
  /* The kernel says nothing if it finds the ring full, as it may have until just now. */
  truncated |= ring_head(aux) - tail + MARGIN > aux->size;
  sink->counts->truncated += truncated;
  return truncated || sink->counts->lost != lost;
}
