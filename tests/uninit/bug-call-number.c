#include "common.h"

int main(void) {
  long *offset = hidden(malloc(8));
  lseek(-1, *offset, SEEK_SET); // use
}
