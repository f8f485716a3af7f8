#include "padded.h"

int main(void) {
  struct padded from, *to = hidden(malloc(sizeof *to));
  set(&from);
  *to = from;
  if (HIDDEN(to)->end) yes();
}
