#include "common.h"

int main(void) {
  int *numbers = hidden(malloc(8));
  numbers[0] = numbers[1] == 0x12345678;
  hidden(numbers);
}
