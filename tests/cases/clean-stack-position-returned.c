// A function returns the address of its own variable, as a position on the stack.
// expect: clean
// not-in: shadow
#include "cases.h"

#include <stdint.h>

OPAQUE static uintptr_t position(void) {
  volatile int here = 0;
  return (uintptr_t)hide(&here);
}
OPAQUE static int descend(int levels, uintptr_t before) {
  uintptr_t now = position();
  CHECK(now < before && before - now < 4096);
  return (levels ? descend(levels - 1, now) : 0) + *hide("");
}

int main(void) { return descend(50, position()) + *hide(""); }
