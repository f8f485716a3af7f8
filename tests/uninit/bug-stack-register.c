#include "common.h"

int main(void) {
  int number;
  if (zero) number = sink;
  if (number > 3) // use
    yes();
}
