// A harness as OSS-Fuzz projects write them: noisy, with set-up and a custom mutator.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <unistd.h>

#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
#error "CXXFLAGS were lost"
#endif

extern "C" {
void poke(char *block, int at);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t limit);

static pid_t set_up_in;
static char *volatile block;

int LLVMFuzzerInitialize(int *, char ***) {
  set_up_in = getpid();
  return 0;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t limit, unsigned) {
  return LLVMFuzzerMutate(data, size, limit);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (getenv("AFL_DRIVER_DONT_DEFER") && set_up_in != getpid()) abort();
  puts("noise");
  fputs("noise\n", stderr);
  block = new char[5];
  if (size && data[0] > 127) poke(block, 5); // overflow
  if (!size || data[0] != 'L') delete[] block;
  block = nullptr;
  return 0;
}
}
