// An inline asm's "m" operand lies past a heap block.
// expect: heap-buffer-overflow
// asan: fails
#include <stdlib.h>
int main(int argc, char **argv) {
  unsigned *volatile words = calloc(4, sizeof(unsigned));
  unsigned got;
  __asm__ volatile("movl %1, %0" : "=r"(got) : "m"(words[3 + argc])); // BUG
  free(words);
  return 0;
}
