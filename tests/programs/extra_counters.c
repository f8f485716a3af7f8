/* A harness that records its own coverage: one counter for each first byte. */
#include <stddef.h>

__attribute__((section("__libfuzzer_extra_counters"), used)) static unsigned char seen[256];

int LLVMFuzzerTestOneInput(const unsigned char *data, size_t size) {
  if (size) seen[data[0]] = 1;
  return 0;
}
