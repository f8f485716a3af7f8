// parser [FILE]: copies a field of the length that its first byte gives, and exits with that byte.
// Without -DCORRECT a long field overflows its block by one byte, which harms no plain build.
#include "../cases/cases.h"

int main(int argc, char **argv) {
  FILE *input = argc > 1 ? fopen(argv[1], "rb") : stdin;
  CHECK(input);
  int length = getc(input), used = 0;
  volatile char *field = malloc(13);
  while (used < length && used < 13) field[used++] = getc(input);
#ifndef CORRECT
  field[used] = 0; // overflow
#endif
  return length;
}
