// high_byte [FILE]: without -DCORRECT, a first byte above 127 overflows a block, which harms no
// plain build. Such an input takes a branch of its own, as one must for SAND to run it again.
#include "../cases/cases.h"

OPAQUE static void mark(char *block) {
#ifdef CORRECT
  hide(block)[12] = 1;
#else
  hide(block)[13] = 1;
#endif
}

int main(int argc, char **argv) {
  FILE *input = argc > 1 ? fopen(argv[1], "rb") : stdin;
  CHECK(input);
  char *block = malloc(13);
  if (getc(input) > 127) mark(block);
  free(block);
  return 0;
}
