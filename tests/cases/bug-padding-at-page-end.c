// Overflows into the padding of an object whose last word ends a page.
// expect: heap-buffer-overflow|global-buffer-overflow|stack-buffer-overflow
// variants: 3
#include "cases.h"

static _Alignas(4096) char global[4093];
OPAQUE static void overflow(char *object) {
  fill(object, 4093);
  object[4093] = 0; // BUG
}
// Some depth puts the end of the array at the end of a page.
OPAQUE static void on_stack(void) {
  char local[4093];
  if ((size_t)hide(local) % 4096 == 0) overflow(local);
}
int main(int argc, char **argv) {
  if (argc == 1) overflow(valloc(4093));
  if (argc == 2) overflow(global);
  for (int i = 0; i < 512; i++) hide(__builtin_alloca(1)), on_stack();
  char local[4093]; // in case no depth did
  overflow(local);
  return 0;
}
