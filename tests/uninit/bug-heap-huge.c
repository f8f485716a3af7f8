#include "common.h"

int main(void) {
  char *bytes = hidden(malloc(70 << 20));
  if (bytes[50 << 20]) // use
    yes();
}
