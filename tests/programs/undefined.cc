// A harness that overflows a signed integer if its input starts with A.
#include <climits>
#include <cstddef>
#include <cstdint>

volatile int sink;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size && data[0] == 'A') sink = INT_MAX - 1 + data[0]; // undefined
  return 0;
}
