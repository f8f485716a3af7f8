// A nested function, called through a trampoline, leaves deep frames by a non-local goto.
// expect: clean
// flags: -Wl,-z,execstack
#include "cases.h"

OPAQUE static int search(void) {
  __label__ found;
  char shared[27];
  void leave(void) {
    fill(shared, sizeof shared);
    goto found;
  }
  nest(8, leave);
  return 1;
found:
  sweep();
  return shared[26] != 1;
}
int main(void) {
  int failed = search();
  sweep();
  return failed;
}
