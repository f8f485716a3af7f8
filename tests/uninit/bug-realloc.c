#include "common.h"

int main(void) {
  int *numbers = hidden(calloc(4, sizeof(int)));
  numbers = hidden(realloc(numbers, 8 * sizeof(int)));
  if (numbers[6]) // use
    yes();
}
