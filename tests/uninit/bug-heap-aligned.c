#include "common.h"

int main(void) {
  double *numbers = hidden(aligned_alloc(4096, 8192));
  if (numbers[700] > 1) // use
    yes();
}
