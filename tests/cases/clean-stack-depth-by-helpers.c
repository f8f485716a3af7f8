// The addresses of locals are compared in helpers, or come back from one.
// expect: clean
// not-in: shadow
#include "cases.h"

#include <stdint.h>

static char *base;

OPAQUE static void set_base(void *position) { base = position; }
OPAQUE static long used_above(void *position) { return base - (char *)position; }
OPAQUE static int descend(int levels, long before) {
  int here = levels;
  long now = used_above(&here);
  CHECK(now > before && now - before < 4096);
  return (levels ? descend(levels - 1, now) : 0) + *hide("");
}
OPAQUE static int run(void) {
  int start = 0;
  set_base(&start);
  return descend(50, 0) + start;
}

int main(void) { return run(); }
