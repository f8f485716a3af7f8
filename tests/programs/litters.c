// litters FILE: leaves a file in the working folder, and overflows a block if FILE starts with '!'.
#include "../cases/cases.h"

int main(int argc, char **argv) {
  FILE *input = fopen(argv[argc - 1], "rb");
  CHECK(input && fopen("litter", "w"));
  if (getc(input) == '!') hide(malloc(1))[1] = 0;
  return 0;
}
