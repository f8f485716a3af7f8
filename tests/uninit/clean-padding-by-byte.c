#include "common.h"

struct padded {
  char tag;
  long value;
  short end;
};

APART static void set(struct padded *it) {
  it->tag = 1;
  it->value = 2;
  it->end = 3;
}

int main(void) {
  struct padded from, to;
  set(&from);
  for (size_t i = 0; i < sizeof to + zero; i++) ((char *)&to)[i] = ((char *)&from)[i];
  if (HIDDEN(&to)->value) yes();
}
