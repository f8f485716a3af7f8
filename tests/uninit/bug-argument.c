#include "common.h"

APART static void judge(int number) {
  if (number) // use
    yes();
}

int main(void) {
  int *numbers = hidden(malloc(8));
  judge(numbers[1]);
}
