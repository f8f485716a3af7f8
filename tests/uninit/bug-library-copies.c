#include "common.h"

int main(void) {
  int from[4], to[4] = {0};
  library_copy(to, from, sizeof to);
  if (to[1]) // use
    yes();
}
