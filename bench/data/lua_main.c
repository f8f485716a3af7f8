/* The Lua fuzz target: runs the script in the named file. */
#include <stdio.h>

#include "lua_sandbox.h"

int main(int argc, char **argv) {
  static char text[1 << 16];
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;

  if (!file) {
    fprintf(stderr, "usage: %s SCRIPT\n", argv[0]);
    return 2;
  }
  size_t size = fread(text, 1, sizeof text, file);
  fclose(file);
  return run_script(text, size);
}
