// Copies between ranges that overlap.
// expect: memcpy-param-overlap
#include "cases.h"
#include <string.h>

int main(int argc, char **argv) {
  char text[40] = "abcdefghijklmnopqrstuvwxyz";
  memcpy(hide(text) + 4, text, argc + 9); // BUG
  return 0;
}
