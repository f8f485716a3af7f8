/* The input's first byte places the tail; the rest is what the kernel has written. */
#include "rings.h"

enum { RING_BYTES = 512, ROOM = 64 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size--) return 0;
  __u64 ends[2];
  struct ring ring = ring_with(RING_BYTES, ends, data[0], data + 1, size);
  struct perf_event_header *record = zeroed(ROOM);
  for (uint64_t start = *ring.tail, at = 0; at < size; at = *ring.tail - start) {
    enum ring_result result = ring_take(&ring, record, ROOM);
    assert(result != RING_EMPTY && *ring.tail - start > at && *ring.tail - start <= size);
    if (result == RING_RECORD) assert(memcmp(record, data + 1 + at, record->size) == 0);
  }
  assert(ring_take(&ring, record, ROOM) == RING_EMPTY);
  free(record);
  free((void *)ring.bytes);
  return 0;
}
