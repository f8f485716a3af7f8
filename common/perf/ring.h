/* Reads the two rings of a perf event. The kernel moves a ring's head and the reader its tail;
 * both only grow, and count bytes. */
#ifndef RETTOKEN_COMMON_PERF_RING_H
#define RETTOKEN_COMMON_PERF_RING_H

#include "common/syscall.h"

#include <linux/perf_event.h>

struct ring {
  const uint8_t *bytes;
  size_t size; /* a power of two */
  const __u64 *head;
  __u64 *tail;
};

/* The ring of records, which follows the control page. */
struct ring ring_of_records(struct perf_event_mmap_page *control);

/* The AUX ring, which is mapped at `bytes`. */
struct ring ring_of_aux(struct perf_event_mmap_page *control, const void *bytes);

/* The position up to which the kernel has written. */
static inline uint64_t ring_head(const struct ring *ring) {
  return __atomic_load_n(ring->head, __ATOMIC_ACQUIRE);
}

/* Lets the kernel overwrite what lies before `position`. */
static inline void ring_release(const struct ring *ring, uint64_t position) {
  __atomic_store_n(ring->tail, position, __ATOMIC_RELEASE);
}

enum ring_result {
  RING_EMPTY,
  RING_RECORD,
  RING_TOO_LONG, /* the record was passed over */
  RING_DAMAGED,  /* so was everything up to the head */
};

/* Moves the oldest record, header and all, to `record`, which has `room` for a header at least. */
enum ring_result ring_take(const struct ring *ring, struct perf_event_header *record, size_t room);

#endif
