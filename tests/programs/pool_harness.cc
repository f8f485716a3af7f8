// An input is a letter, a size and an index: p reads an item of a pool, and v an element of a
// vector.
#include "../cases/cases.h"
#include <cstdint>
#include <cstring>
#include <sanitizer/asan_interface.h>
#include <vector>

static char *pool;

extern "C" int LLVMFuzzerInitialize(int *, char ***) {
  pool = static_cast<char *>(memset(malloc(1 << 16), 7, 1 << 16));
  ASAN_POISON_MEMORY_REGION(pool, 1 << 16);
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size < 3) return 0;
  if (data[0] == 'p') {
    ASAN_UNPOISON_MEMORY_REGION(pool + 32768, data[1]);
    CHECK(*static_cast<volatile char *>(pool + 32768 + data[2]) == 7);
    ASAN_POISON_MEMORY_REGION(pool + 32768, 256);
  } else {
    std::vector<int> items(256);
    items.resize(data[1]);
    *static_cast<volatile char *>(hide(items.data() + data[2])) = 1;
  }
  return 0;
}
