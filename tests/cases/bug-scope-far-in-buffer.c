// Uses the far end of a large buffer after its scope.
// expect: stack-use-after-scope
// variants: 3
#include "cases.h"

#define LEAVE(size)                                                                                \
  {                                                                                                \
    char buffer[size];                                                                             \
    last = hide(buffer) + (size)-1;                                                                \
  }

int main(int argc, char **argv) {
  char *last = NULL;
  if (argc == 1) LEAVE(4099)
  if (argc == 2) LEAVE(65536)
  if (argc == 3) LEAVE(200000)
  return *last; // BUG
}
