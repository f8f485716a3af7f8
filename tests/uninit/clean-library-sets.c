#include "common.h"

int main(void) {
  int numbers[8];
  library_set(numbers, 4 * sizeof *numbers);
  if (numbers[3]) yes();
}
