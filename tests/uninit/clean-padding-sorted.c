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

static int order(const void *a, const void *b) {
  return ((const struct padded *)a)->end - ((const struct padded *)b)->end;
}

int main(void) {
  struct padded *all = malloc(9 * sizeof *all);
  for (int i = 0; i < 9; i++) set(all + i);
  qsort(all, 9, sizeof *all, order);
}
