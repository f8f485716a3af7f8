// magic NAME FILE: overflows if its input starts with the magic value of that name.
#include "../cases/cases.h"
#include <stdint.h>
#include <string.h>
#include <strings.h>

OPAQUE static int narrow(uint32_t value) { return value == 0x5ec2e7a9; }
OPAQUE static int wide(uint64_t value) { return value == 0x1f2e3d4c5b6a7988; }
OPAQUE static int choice(uint32_t value) {
  switch (value) {
  case 0x31337abc: return 1;
  case 0x0badf00d: return puts("other") < 0;
  case 7: return puts("small") < 0;
  }
  return 0;
}
OPAQUE static int keyword(const char *text) { return strcmp(text, "sesame") == 0; }
OPAQUE static int any_case(const char *text) { return strncasecmp(text, "Open Up", 7) == 0; }
OPAQUE static int bytes(const char *text) { return memcmp(text, "\x89\0PNG\r", 6) == 0; }

int main(int argc, char **argv) {
  union {
    char text[64];
    uint64_t number;
  } input = {{0}};
  FILE *file = fopen(argv[2], "rb");
  CHECK(file && fread(input.text, 1, sizeof input - 1, file) < sizeof input);
#define ON(test, value)                                                                            \
  if (!strcmp(argv[1], #test) && test(value)) fill(malloc(1), 2)
  ON(narrow, input.number);
  ON(wide, input.number);
  ON(choice, input.number);
  ON(keyword, input.text);
  ON(any_case, input.text);
  ON(bytes, input.text);
  return 0;
}
