#include "common.h"

int main(void) {
  int numbers[8];
  for (int i = 0; i < 4; i++) numbers[i + zero] = i;
  if (numbers[(6 + zero) & 7]) // use
    yes();
}
