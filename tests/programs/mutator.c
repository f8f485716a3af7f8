/* A harness whose overflow only its own mutator leads to. With -DCROSS_OVER, only its cross-over.
 */
#include <stdint.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);

enum { SIZE = 9 };

static uint64_t seal_of(uint8_t payload) { return (payload + 1) * 0x9e3779b97f4a7c15; }

static size_t seal(uint8_t *data) {
  uint64_t value = seal_of(data[0]);
  for (int i = 1; i < SIZE; i++, value >>= 8) data[i] = value;
  return SIZE;
}

#ifdef CROSS_OVER
size_t LLVMFuzzerCustomCrossOver(const uint8_t *first, size_t first_size, const uint8_t *second,
                                 size_t second_size, uint8_t *out, size_t limit, unsigned seed) {
  out[0] = seed;
  return limit < SIZE ? 0 : seal(out);
}
#else
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned seed) {
  LLVMFuzzerMutate(data, 1, 1);
  return limit < SIZE ? 1 : seal(data);
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint64_t value;
  if (size != SIZE) return 0;
  memcpy(&value, data + 1, sizeof value);
  volatile uint64_t difference = value - seal_of(data[0]);
  return difference == 0 && data[0] == 'x' ? data[size] : 0;
}
