#include "common.h"

int main(void) {
  short *kind = hidden(malloc(2));
  switch (*kind) { // use
  case 1000: yes(); break;
  case 2000: sink = 2; break;
  }
}
