/* The input's first byte places the tails, and the second is the size of the records that follow.
 * The rest is AUX data. */
#include "rings.h"

#include "common/perf/bts.h"

enum { RING_BYTES = 128, SMALL_AUX = 1024, LARGE_AUX = 8192 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2 || data[1] > size - 2) return 0;
  __u64 ends[2], aux_ends[2];
  size_t aux_size = size - 2 - data[1];
  struct ring records = ring_with(RING_BYTES, ends, data[0], data + 2, data[1]);
  struct ring aux = ring_with(data[0] % 2 ? SMALL_AUX : LARGE_AUX, aux_ends, data[0],
                              data + 2 + data[1], aux_size);
  struct trace_counts counts = {0};
  bool stopped = bts_drain(&records, &aux, &(struct sink){is_low, take_low, &counts});
  assert(stopped == (counts.truncated || counts.lost));
  assert(*records.tail == *records.head && *aux.head - *aux.tail < sizeof(struct branch));
  assert(counts.branches <= aux_size / sizeof(struct branch));
  free((void *)records.bytes);
  free((void *)aux.bytes);
  return 0;
}
