#include "padded.h"

int main(void) {
  struct padded from, to;
  set(&from);
  memcpy(HIDDEN(&to), &from, sizeof to + zero);
  if (to.tag) yes();
}
