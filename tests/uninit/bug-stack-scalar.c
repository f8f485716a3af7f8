#include "common.h"

APART static void maybe_set(int *number) {
  if (zero) *number = 1;
}

int main(void) {
  int number;
  maybe_set(&number);
  if (number) // use
    yes();
}
