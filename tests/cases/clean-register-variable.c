// A variable that is pinned to the checks' scratch register keeps its value.
// expect: clean
#include "cases.h"

OPAQUE static long add(const char *text) {
  register long pinned __asm__("r11") = 5;
  __asm__ volatile("" : "+r"(pinned));
  long loaded = *(volatile const char *)text;
  __asm__ volatile("add %1, %0" : "+r"(pinned) : "r"(loaded));
  return pinned;
}

int main(void) {
  CHECK(add("\2") == 7);
  return 0;
}
