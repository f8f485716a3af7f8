// A string function that the plugin hides from the optimiser still reads and writes its arguments.
// expect: clean
#include "cases.h"

#include <string.h>

__attribute__((noipa)) static unsigned three_bytes(const char *bytes) {
  unsigned value = 0;
  memcpy(&value, bytes, 3);
  return value;
}

__attribute__((noipa)) static int compare(char first, const char *other, size_t size) {
  char local[4] = {first, 'b', 'c', 0};
  int result = memcmp(local, other, size);
  local[0] = 0;
  return result;
}

int main(void) {
  CHECK(three_bytes("\1\2\3") == 0x030201);
  CHECK(compare('a', "abc", 3) == 0);
  return 0;
}
