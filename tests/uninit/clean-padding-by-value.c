#include "padded.h"

APART static struct padded same(struct padded it) { return it; }

int main(void) {
  struct padded it;
  set(&it);
  if (same(it).end) yes();
}
