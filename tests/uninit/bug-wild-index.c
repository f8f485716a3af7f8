#include "common.h"

int main(void) {
  static volatile char table[16];
  unsigned *index = hidden(malloc(sizeof *index));
  sink = table[*index]; // use
}
