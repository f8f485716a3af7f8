/* What the harnesses share. Every buffer is a heap block of the exact size, so it has redzones. */
#ifndef RETTOKEN_TESTS_FUZZ_HARNESS_H
#define RETTOKEN_TESTS_FUZZ_HARNESS_H

#undef NDEBUG
#include <assert.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void *zeroed(size_t size) {
  void *block = calloc(1, size);
  assert(block);
  return block;
}

/* A copy of the input that may be written to. */
static inline uint8_t *writable(const uint8_t *data, size_t size) {
  return memcpy(zeroed(size ? size : 1), data, size);
}

/* The input up to its first zero byte. */
static inline char *as_string(const uint8_t *data, size_t size) {
  size_t length = strnlen((const char *)data, size);
  return memcpy(zeroed(length + 1), data, length);
}

static inline wchar_t *widened(const char *string) {
  wchar_t *wide = zeroed((strlen(string) + 1) * sizeof *wide);
  for (size_t i = 0; string[i]; i++) wide[i] = (unsigned char)string[i];
  return wide;
}

#endif
