// Mandatory tail calls compile, use no stack, and leave no token behind.
// expect: clean
#include "cases.h"
#include <string.h>

#if __has_attribute(musttail)
#define TAIL __attribute__((musttail))
enum { DEPTH = 1000000 };
#else
#define TAIL
enum { DEPTH = 100 };
#endif

OPAQUE static size_t measure(const char *text) { TAIL return strlen(text); }
OPAQUE static size_t odd(int depth);

OPAQUE static size_t even(int depth) {
  char small[13];
  fill(small, sizeof small);
  if (depth) TAIL return odd(depth - 1);
  sweep();
  return measure("abc");
}

OPAQUE static size_t odd(int depth) {
  char large[130];
  fill(large, sizeof large);
  if (depth % 3 == 0) {
    char inner[20];
    fill(inner, sizeof inner);
    TAIL return even(depth);
  }
  TAIL return even(depth);
}

int main() {
  CHECK(even(DEPTH) == 3);
  sweep();
  return 0;
}
