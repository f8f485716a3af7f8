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

APART static struct padded same(struct padded it) { return it; }

int main(void) {
  struct padded it;
  set(&it);
  if (same(it).end) yes();
}
