#include "padded.h"

static int order(const void *a, const void *b) {
  return ((const struct padded *)a)->end - ((const struct padded *)b)->end;
}

int main(void) {
  struct padded *all = malloc(9 * sizeof *all);
  for (int i = 0; i < 9; i++) set(all + i);
  qsort(all, 9, sizeof *all, order);
}
