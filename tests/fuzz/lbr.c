/* The input's first byte places the tail, and the second gives the depth; the rest is records. */
#include "rings.h"

#include "common/perf/lbr.h"

enum { RING_BYTES = 2048 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2 || data[1] < LBR_LEAST_DEPTH || data[1] > LBR_MOST_DEPTH) return 0;
  __u64 ends[2];
  struct ring ring = ring_with(RING_BYTES, ends, data[0], data + 2, size - 2);
  struct trace_counts counts = {0};
  struct lbr *lbr = zeroed(sizeof *lbr);
  lbr->depth = data[1];
  lbr_drain(lbr, &ring, &(struct sink){is_low, take_low, &counts});
  assert(*ring.tail == *ring.head && counts.branches <= size / sizeof(struct branch));
  assert(counts.ambiguous <= counts.samples && counts.gaps <= counts.samples);
  free(lbr);
  free((void *)ring.bytes);
  return 0;
}
