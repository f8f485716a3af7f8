#include "common.h"

int main(void) {
  char from[24], to[24];
  memcpy(HIDDEN(to), HIDDEN(from), sizeof to + zero);
  if (to[9]) // use
    yes();
}
