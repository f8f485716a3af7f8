#include "common.h"

APART static void choose(int valid, int value) {
  if (valid) sink = value;
}

int main(void) {
  int *numbers = hidden(malloc(8));
  numbers[0] = 0;
  choose(numbers[0], numbers[1]);
}
