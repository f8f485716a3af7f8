#include "common.h"

int main(void) {
  long *numbers = hidden(malloc(1 << 20));
  if (numbers[70000]) // use
    yes();
}
