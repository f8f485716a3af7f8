#include "common.h"

int main(void) {
  int *number = hidden(malloc(4));
  fprintf(fopen("/dev/null", "w"), "%d", *number); // use
}
