// mismatch kind|size: releases a block in the wrong way. Its default options set the exit status.
#include "../cases/cases.h"

extern "C" const char *__asan_default_options() { return "exitcode=40"; }

int main(int, char **argv) {
  if (*argv[1] == 'k') free(hide(new char));
  if (*argv[1] == 's') operator delete(hide(operator new(8)), 9);
}
