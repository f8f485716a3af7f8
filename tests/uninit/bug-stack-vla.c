#include "common.h"

int main(void) {
  int numbers[4 + zero];
  numbers[0] = 1;
  if (HIDDEN(numbers)[3]) // use
    yes();
}
