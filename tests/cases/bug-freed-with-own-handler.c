// The program's SIGSEGV handler must not swallow a use of a large freed block.
// expect: heap-use-after-free
#include "cases.h"
#include <signal.h>

static void handler(int number) { _Exit(0); }
int main(void) {
  signal(SIGSEGV, handler);
  char *block = malloc(8 << 20);
  free(hide(block));
  hide(block)[4 << 20] = 0; // BUG
  return 0;
}
