/* Prints the name=value lines of a settings file, with \n and the like in values decoded.
 *
 * It has a bug on purpose. A value that ends in a lone backslash overflows its heap block by one
 * byte, which lands in malloc's padding: built with plain gcc, the program never crashes. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t decoded_length(const char *text) {
  size_t length = 0;
  for (; *text; text++, length++)
    if (*text == '\\' && !*++text) break; /* The bug: decode() keeps this backslash. */
  return length;
}

static char *decode(const char *text) {
  char *value = malloc(decoded_length(text) + 1), *out = value;
  if (!value) exit(2);
  for (; *text; text++) {
    if (*text == '\\' && text[1])
      *out++ = *++text == 'n' ? '\n' : *text;
    else
      *out++ = *text;
  }
  *out = 0;
  return value;
}

int main(int argc, char **argv) {
  FILE *file = argc > 1 ? fopen(argv[1], "r") : stdin;
  if (!file) {
    perror(argv[1]);
    return 2;
  }
  char line[24]; /* so the overflow stays within the 24 bytes of glibc's smallest block */
  while (fgets(line, sizeof line, file)) {
    line[strcspn(line, "\n")] = 0;
    char *equals = strchr(line, '=');
    if (line[0] == '#' || !equals) continue;
    *equals = 0;
    char *value = decode(equals + 1);
    printf("%s is \"%s\"\n", line, value);
    free(value);
  }
  return 0;
}
