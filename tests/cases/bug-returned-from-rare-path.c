// The variable is used on only one path of its function, which then joins the others.
// expect: stack-use-after-return|stack-use-after-scope
// variants: 4
// not-in: tree shadow
#include "cases.h"

static char *volatile kept;

OPAQUE static int small(int rare) {
  int value;
  if (rare) kept = hide(&value);
  return rare;
}
OPAQUE static void large_in_loop(int rounds) {
  char text[300];
  for (int i = 0; i < rounds; i++) kept = hide(text) + i, *kept = 1;
}
OPAQUE static int scoped(int rare) {
  {
    int value;
    if (rare) kept = hide(&value);
  }
  return *kept; // BUG
}
OPAQUE static void only_after_scope(int rare) {
  int *pointer;
  {
    int values[2];
    pointer = values;
  }
  if (rare) *hide(pointer) = 1; // BUG
}

int main(int argc, char **argv) {
  kept = argv[0];
  small(0), large_in_loop(0), scoped(0);
  if (argc == 1) small(1), small(0);
  if (argc == 2) large_in_loop(3), large_in_loop(0);
  if (argc == 4) only_after_scope(1);
  if (argc == 3) return scoped(1);
  return *kept; // BUG
}
