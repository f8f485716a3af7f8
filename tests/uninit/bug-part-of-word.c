#include "common.h"

int main(void) {
  uint32_t *word = hidden(malloc(4));
  memset(word, 0, 3);
  if (*HIDDEN(word) > 5) // use
    yes();
}
