// Reads one byte past each kind of global.
// expect: global-buffer-overflow
// variants: 7
#include "cases.h"

char zeroed[13], data[13] = {1};
const char constant[13] = "constant";
const char *const relocated[3] = {zeroed, data};
alignas(64) char aligned[64];
struct Built {
  Built() { fill(bytes, sizeof bytes); }
  char bytes[13];
} built;

int main(int argc, char **) {
  static char local[13];
  const void *ends[] = {zeroed + 13,  data + 13,  constant + 13, relocated + 3,
                        aligned + 64, &built + 1, local + 13};
  return *(volatile char *)hide(ends[argc - 1]) & 0; // BUG
}
