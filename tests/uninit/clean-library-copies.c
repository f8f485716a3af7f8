#include "common.h"

int main(void) {
  unsigned char from[32], to[32];
  memset(from, 0, 8);
  library_copy(to, from, sizeof to);
  sink = library_count(to, 8);
}
