#include "common.h"

int main(void) {
  unsigned char *bytes = malloc(32);
  memset(bytes, 0, 20);
  sink = library_count(bytes, 32); // use
}
