// Tells the stack's direction from a local of the caller's and one of its own.
// expect: clean
#include "cases.h"

OPAQUE static int grows_down(int *outer, int levels) {
  int inner = 0;
  if (!outer) outer = &inner;
  return levels ? grows_down(&inner, levels - 1) && outer >= &inner : outer > &inner;
}

int main(void) { CHECK(grows_down(NULL, 20)); }
