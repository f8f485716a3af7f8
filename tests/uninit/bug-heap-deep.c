#include "common.h"

int main(void) {
  int *numbers = hidden(malloc(40000));
  if (numbers[9000]) // use
    yes();
}
