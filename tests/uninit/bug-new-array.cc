#include "common.h"

int main() {
  float *numbers = HIDDEN(new float[16]);
  if (numbers[7] < 0) // use
    yes();
}
