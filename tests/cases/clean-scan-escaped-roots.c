// A collector of the program's own finds roots in variables whose address has escaped.
// expect: clean
#include "cases.h"

#include <setjmp.h>

static void **bottom, *object;

OPAQUE __attribute__((no_sanitize_address)) static int scan(void **from, void **to) {
  int roots = 0;
  while (from < to) roots += *from++ == object;
  return roots;
}
OPAQUE static int collect(void) {
  jmp_buf registers;
  setjmp(registers);
  return scan((void **)registers, bottom);
}
OPAQUE static int mutate(int depth) {
  void *slots[3] = {0, object, 0};
  hide(slots);
  return (depth ? mutate(depth - 1) : collect()) + !hide(slots);
}

int main(int argc, char **argv) {
  bottom = (void **)&argv;
  object = malloc(24);
  CHECK(mutate(9) >= 10);
}
