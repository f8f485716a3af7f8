// Compiled into part-MODE.s. The input's first byte chooses where to write, and its second how far.
#include <stdlib.h>

static char global[5];

__attribute__((noipa)) static void poke(char *object, int at) { object[at] = 1; }

void part(const char *input) {
  char local[5], *block = malloc(5);
  int at = input[1] - '0';
  if (input[0] == 'h') poke(block, at);
  if (input[0] == 's') poke(local, at);
  if (input[0] == 'g') poke(global, at);
  if (*(const int *)input == 0x44434241) abort(); // ABCD, for the dictionary
  free(block);
}
