#include "common.h"

int main(void) {
  int number, valid = zero;
  if (valid) number = sink;
  hidden(NULL);
  if (valid) sink = number;
}
