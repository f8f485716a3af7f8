// A harness with an endless loop, a 3 GB request, a leak and an exit, and no crash.
#include <cstddef>
#include <cstdint>
#include <cstdlib>

void *volatile sink;

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size && data[0] == 'H')
    for (;;) sink = nullptr;
  if (size && data[0] == 'M') free(sink = malloc(3UL << 30));
  if (size && data[0] == 'L') sink = new char[100], sink = nullptr;
  if (size && data[0] == 'X') exit(1);
  return 0;
}
