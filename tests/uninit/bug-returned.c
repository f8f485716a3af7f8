#include "common.h"

APART static int fetch(void) {
  int numbers[4];
  return HIDDEN(numbers)[2];
}

int main(void) {
  if (fetch() * 3 > 7) // use
    yes();
}
