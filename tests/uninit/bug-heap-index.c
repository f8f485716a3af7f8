#include "common.h"

int main(void) {
  static volatile char table[256];
  unsigned char *bytes = hidden(malloc(8));
  sink = table[bytes[3]]; // use
}
