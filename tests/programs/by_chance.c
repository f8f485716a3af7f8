// by_chance FILE: overflows a block in one run of twenty, if the input starts with "X".
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

int main(int argc, char **argv) {
  int byte = argc > 1 ? fgetc(fopen(argv[1], "rb")) : 0;
  unsigned chance = 0;
  if (getrandom(&chance, sizeof chance, 0) != sizeof chance) return 2;
  volatile char *volatile block = malloc(8);
  if (byte == 'X' && chance % 20 == 0) block[8] = 1; // overflow
  return 0;
}
