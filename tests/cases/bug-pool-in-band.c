// Touches an idle slot of a pool, and the byte after an object that was carved from one.
// expect: use-after-poison
// variants: 4
// asan: fails, the header is rettoken's
#include "cases.h"
#include <rettoken.h>

static char global[256];
int main(int argc, char **argv) {
  char *pool = argc == 1 ? global : malloc(256);
  rettoken_poison(pool + 64, 64);
  if (argc == 4) rettoken_unpoison(pool + 64, 13), fill(pool + 64, 13);
  hide(pool)[argc <= 2 ? 64 : argc == 3 ? 127 : 77] = 0; // BUG
  return 0;
}
