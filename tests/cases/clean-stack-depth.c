// Measures the stack's depth by the addresses of locals, as interpreters do to limit recursion.
// expect: clean
#include "cases.h"

#include <stdint.h>

static uintptr_t base;

OPAQUE static long depth_in_bytes(void) {
  int here = 0;
  hide(&here);
  return (long)(base - (uintptr_t)&here);
}
OPAQUE static int descend(long before) {
  long now = depth_in_bytes();
  CHECK(now > before && now - before < 4096);
  return now > 100000 ? 0 : *hide("") + descend(now) + *hide("");
}
OPAQUE static int run(void) {
  int start = 0;
  base = (uintptr_t)hide(&start);
  return descend(0) + start;
}

int main(void) { return run(); }
