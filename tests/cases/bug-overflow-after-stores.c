// Legal stores to a partial last word, of marks too, do not hide the overflow that follows.
// expect: heap-buffer-overflow
// variants: 3
#include "cases.h"
#include <string.h>

int main(int argc, char **argv) {
  char *block = hide(malloc(9));
  if (argc == 1) memset(block, 0xF7, 9);
  if (argc == 2) memset(block, 0, 9);
  if (argc == 3) *(volatile long *)(block + 1) = -1;
  for (char *at = block, *end = hide(block + 10); at < end; at++) *at = at - block; // BUG
  return 0;
}
