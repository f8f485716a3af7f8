#include "common.h"

int main(void) {
  int *number = hidden(malloc(4));
  if (library_pass(*number) > 9) // use
    yes();
}
