/* A libFuzzer-style harness that runs its input as a Lua script. */
#include <stdint.h>

#include "lua_sandbox.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  run_script((const char *)data, size);
  return 0;
}
