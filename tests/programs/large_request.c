// A harness whose errors lie behind requests that reach malloc_limit_mb. The first byte chooses.
#include <stdint.h>
#include <stdlib.h>

#define APART __attribute__((noipa))

static volatile int sink;

static APART void *request(size_t size) {
  void *volatile block = malloc(size); // request
  return block;
}

static APART void overflow(void) {
  volatile char *block = malloc(13);
  block[13 + sink] = 0; // overflow
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 2 || (data[0] != 'M' && data[0] != 'N')) return 0;
  // N asks for more than any machine has.
  void *block = request(data[0] == 'M' ? 3UL << 30 : SIZE_MAX / 2);
  if (data[1] == 'O') overflow();
  if (data[1] == 'A' && !block) abort();
  free(block);
  return 0;
}
