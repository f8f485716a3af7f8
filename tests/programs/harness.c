// A libFuzzer harness that echoes its input and acts on the first byte. It is valid C++ too.
#include "../cases/cases.h"
#include <stdint.h>
#include <unistd.h>

#ifdef __cplusplus
extern "C" {
#endif

static int initialised;

#ifndef NO_INITIALIZE
int LLVMFuzzerInitialize(int *argc, char ***argv) {
  CHECK(*argc >= 1 && (*argv)[0] && !initialised++);
  return 0;
}
#endif

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  const volatile uint8_t *bytes = data;
#ifndef NO_INITIALIZE
  CHECK(initialised == 1);
#endif
  CHECK(write(STDOUT_FILENO, data, size) == (ssize_t)size);
  if (size == 0) return 0;
  if (bytes[0] == '>') (void)bytes[size]; // past the input
  if (bytes[0] == '<') (void)bytes[-1];
#ifndef NEVER_HANG
  while (bytes[0] == 'H') continue;
#endif
  return bytes[0] == '-' ? -1 : 0;
}

#ifdef __cplusplus
}
#endif
