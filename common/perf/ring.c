#include "common/perf/ring.h"

#include <string.h>

struct ring ring_of_records(struct perf_event_mmap_page *control) {
  return (struct ring){(const uint8_t *)control + control->data_offset, control->data_size,
                       &control->data_head, &control->data_tail};
}

struct ring ring_of_aux(struct perf_event_mmap_page *control, const void *bytes) {
  return (struct ring){bytes, control->aux_size, &control->aux_head, &control->aux_tail};
}

static void copy(const struct ring *ring, uint64_t position, void *into, size_t size) {
  size_t at = position & (ring->size - 1), first = lesser(size, ring->size - at);
  memcpy(into, ring->bytes + at, first);
  memcpy((uint8_t *)into + first, ring->bytes, size - first);
}

enum ring_result ring_take(const struct ring *ring, struct perf_event_header *record, size_t room) {
  uint64_t tail = *ring->tail, filled = ring_head(ring) - tail;
  if (!filled) return RING_EMPTY;
  copy(ring, tail, record, sizeof *record);
  size_t size = record->size;
  if (size < sizeof *record || size > filled || filled > ring->size) {
    ring_release(ring, tail + filled);
    return RING_DAMAGED;
  }
  if (size <= room) copy(ring, tail, record, size);
  ring_release(ring, tail + size);
  return size <= room ? RING_RECORD : RING_TOO_LONG;
}
