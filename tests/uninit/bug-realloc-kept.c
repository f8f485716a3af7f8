#include "common.h"

int main(void) {
  int *numbers = hidden(malloc(4 * sizeof(int)));
  numbers = hidden(realloc(numbers, 8 * sizeof(int)));
  if (numbers[1]) // use
    yes();
}
