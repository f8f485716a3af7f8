/* Writes far from a block (W) and from a local (S). C and N show whether that left a trace. */
#include <stdio.h>
#include <stdlib.h>
int main(int c, char **v) {
  int b = fgetc(fopen(v[1], "rb"));
  char local[16];
  volatile char *volatile p = malloc(16), *volatile s = local;
  if (b == 'W') p[1 << 20] = 1, p[5 << 20] = 1;
  if (b == 'S') s[1 << 20] = 1;
  if (b == 'C' || b == 'N') {
    volatile char *q = calloc(1, 8 << 20);
    int dirty = 0;
    for (long i = 0; i < 8 << 20; i++) dirty |= q[i];
    if (b == 'C' && dirty) return puts("calloc gave dirty memory"), 7;
    if (b == 'N' && !dirty) p[16] = 1;
  }
  return 0;
}
