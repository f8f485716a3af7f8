#include "common.h"

int main(void) {
  for (int i = 0; i < 2 + zero; i++) {
    int pair[2];
    HIDDEN(pair)[0] = i;
    if (pair[i]) // use
      yes();
  }
}
