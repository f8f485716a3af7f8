// Compares four bytes one by one, which GCC would rather do without a branch between them.
#include <stdio.h>

int main(void) {
  unsigned char bytes[4] = {0};
  fread(bytes, 1, sizeof bytes, stdin);
  unsigned char a = bytes[0], b = bytes[1], c = bytes[2], d = bytes[3];
  if (a == 'w' && b == 'x' && c == 'y' && d == 'z') puts("found");
  return 0;
}
