/* For the harnesses of what reads perf's rings. */
#ifndef RETTOKEN_TESTS_FUZZ_RINGS_H
#define RETTOKEN_TESTS_FUZZ_RINGS_H

#include "harness.h"

#include "common/perf/decoding.h"

/* A ring with all of the data between its tail and its head, even if that cannot be. The tail is
 * so many words short of where the positions overflow. */
static inline struct ring ring_with(size_t ring_size, __u64 ends[2], uint8_t words,
                                    const uint8_t *data, size_t size) {
  uint8_t *bytes = zeroed(ring_size);
  ends[0] = ends[1] = -8ULL * words;
  for (size_t i = 0; i < size; i++) bytes[ends[0]++ % ring_size] = data[i];
  return (struct ring){bytes, ring_size, &ends[0], &ends[1]};
}

static inline bool is_low(uintptr_t address) { return address && address >> 47 == 0; }

static inline void take_low(uintptr_t source, uintptr_t target) {
  assert(is_low(source) && is_low(target));
}

#endif
