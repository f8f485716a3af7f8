#include "common.h"

int main(void) {
  int *numbers = HIDDEN((int *)malloc(4 * sizeof(int)));
  numbers[0] = 1;
  if (numbers[2]) // use
    yes();
}
