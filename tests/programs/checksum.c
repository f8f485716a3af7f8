/* A harness with an overflow behind a checksum of four bytes. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint32_t stored, sum = 2166136261;
  if (size < 12) return 0;
  memcpy(&stored, data, sizeof stored);
  for (size_t i = sizeof stored; i < size; i++) sum = (sum ^ data[i]) * 16777619;
  if (sum != stored) return 0;
  volatile char *volatile block = malloc(size);
  block[size] = 1; // overflow
  return 0;
}
