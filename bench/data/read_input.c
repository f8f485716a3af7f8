/* Only reads its file. What a run costs beyond the empty harness's is the executor's fixed cost. */
#include <stdio.h>

int main(int argc, char **argv) {
  static char bytes[1 << 16];
  FILE *file = argc > 1 ? fopen(argv[1], "rb") : NULL;
  if (!file) return 1;
  size_t size = fread(bytes, 1, sizeof bytes, file);
  return fclose(file) != 0 || size == 0;
}
