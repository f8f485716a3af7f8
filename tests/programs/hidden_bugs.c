/* Bugs that a campaign has to get past something to find. It is a harness, or with -DMAIN a program
 * that reads a file. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile char sink;

/* No comparison gives the word away. */
static int is_password(const uint8_t *data, size_t size) {
  uint64_t hash = 0;
  for (size_t i = 0; i < size && i < 9; i++) hash = hash * 1000003 + data[i];
  static const uint8_t word[] = "o\"pen\\\0\377!";
  uint64_t wanted = 0;
  for (size_t i = 0; i < 9; i++) wanted = wanted * 1000003 + word[i];
  return hash == wanted;
}

__attribute__((noinline)) static void shallow(char *block) {
  sink = block[13]; // shallow
}

__attribute__((noinline)) static void deep(char *block) {
  free(block);
  sink = *(char *volatile)block; // deep
}

__attribute__((noinline)) static void locked(char *block) {
  sink = block[14]; // locked
}

/* No input fails by itself: it takes an earlier one in the same process. */
__attribute__((noinline)) static void wear(char *block) {
  static int uses;
  if (++uses > 1) sink = block[15]; // worn
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *block = calloc(13, 1);
#ifdef FIRST_BYTE
  sink = data[size ? 0 : 1];
#endif
#ifdef WEAR
  if (size && data[0] == 'W') wear(block);
#else
  if (size && data[0] == 'S') {
    shallow(block);
    if (size > 1 && data[1] == 'D') deep(block);
  }
#endif
  if (is_password(data, size)) locked(block);
  if (size && data[0] == 'G' && getenv("GROW"))
    for (int i = 0; i < 400; i++) sink = *(char *volatile)memset(malloc(1 << 20), 1, 1 << 20);
  free(block);
  return 0;
}

#ifdef MAIN
int main(int argc, char **argv) {
  uint8_t data[16];
  FILE *file = fopen(argv[argc - 1], "r");
  return LLVMFuzzerTestOneInput(data, fread(data, 1, sizeof data, file));
}
#endif
