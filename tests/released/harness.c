// Compiled into harness.s. Tests also compile it with today's plugin.
#include <string.h>

void part(const char *input);

int LLVMFuzzerTestOneInput(const char *data, size_t size) {
  char input[4] __attribute__((aligned(4))) = {0};
  if (size < 2) return 0;
  memcpy(input, data, size < sizeof input ? size : sizeof input);
  part(input);
  return 0;
}
