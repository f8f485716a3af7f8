// Variables that exist only for their address are on the stack.
// expect: clean
// not-in: shadow
#include "cases.h"

#include <stdint.h>

static char *volatile mark;

OPAQUE static void set_mark(void) {
  char here;
  mark = &here;
}
OPAQUE static uintptr_t position(void) {
  volatile long here;
  return (uintptr_t)&here;
}
OPAQUE static int are_near(const void *one, const void *other) {
  return labs((intptr_t)one - (intptr_t)other) < 4096;
}
OPAQUE static long below(char *outer) {
  char buffer[100];
  fill(buffer, sizeof buffer);
  return outer - buffer;
}

int main(int argc, char **argv) {
  char *frame = __builtin_frame_address(0);
  set_mark();
  CHECK(are_near(mark, frame) && are_near((void *)position(), frame) && are_near(&argc, frame));
  CHECK(below(frame) > 0 && below(frame) < 4096);
}
