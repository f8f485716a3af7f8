#include "common.h"

int main(void) {
  volatile int number;
  if (number) // use
    yes();
}
