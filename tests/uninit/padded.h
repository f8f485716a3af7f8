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
