// Overflows a global in a constructor or a destructor.
// expect: global-buffer-overflow
// variants: 2
#include "cases.h"

static char table[10];
__attribute__((constructor(101))) static void before(int argc) {
  if (argc == 1) hide(table)[10] = 0; // BUG
}
__attribute__((destructor)) static void after(void) {
  hide(table)[10] = 0; // BUG
}
int main(void) { return 0; }
