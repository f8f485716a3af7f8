#include "common.h"

int main(void) {
  unsigned *flags = hidden(malloc(4));
  *flags |= 1;
  if (*HIDDEN(flags) & 1) yes();
}
