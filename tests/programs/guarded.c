/* Reads a file, and lets its first bytes choose what to do. With -DPART=1 it is a library, and with
 * -DPART=2 the program around that. With -DPART=3 the program opens the library itself. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void judge(const unsigned char *data, size_t size);

#if PART <= 1
static volatile int sink;

static __attribute__((noipa)) void overflow(const unsigned char *data, size_t size) {
  volatile char *block = malloc(size);
  block[size] = (char)data[0];
  free((void *)block);
}

static __attribute__((noipa)) void choose(int which) {
  switch (which) {
  case '0': sink += 1; break;
  case '1': sink ^= 2; break;
  case '2': sink *= 3; break;
  case '3': sink -= 4; break;
  case '4': sink |= 5; break;
  case '5': sink <<= 6; break;
  }
}

void judge(const unsigned char *data, size_t size) {
  const volatile unsigned char *bytes = data;
  unsigned number;
  memcpy(&number, data + 1, sizeof number);
  if (bytes[0] == 'B' && bytes[1] == 'u' && bytes[2] == 'g' && bytes[3] == '!')
    overflow(data, size);
#ifdef BUG_ONLY
  return;
#endif
  if (bytes[0] == 'c') choose(bytes[1]);
  if (bytes[0] == 'n' && number == 0x64636261) sink = 1;
  if (bytes[0] == 's' && strcmp((const char *)data + 1, "keyword") == 0) sink = 2;
#ifdef WILD
  if (bytes[0] == 'w') *(volatile int *)(size_t)sink = 1;
#endif
  if (bytes[0] == 'l')
    for (int i = 0; i < bytes[1]; i++) sink = i;
}
#endif

#if PART != 1
int main(int argc, char **argv) {
  static unsigned char data[64];
  FILE *file = fopen(argv[1], "rb");
  size_t size = fread(data, 1, sizeof data - 1, file);
#if PART == 3
  __typeof__(judge) *judge = dlsym(dlopen(argv[2], RTLD_NOW), "judge");
#endif
  judge(data, size);
  return argc < 2;
}
#endif
