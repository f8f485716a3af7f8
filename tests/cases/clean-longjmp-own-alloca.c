// A jump back to setjmp releases the arrays that the same frame made since then.
// expect: clean
#include "cases.h"
#include <setjmp.h>

static jmp_buf target;
OPAQUE static void attempt(int size) {
  if (setjmp(target)) return;
  char variable[size];
  fill(variable, size);
  fill(__builtin_alloca(size), size);
  longjmp(target, 1);
}
// The jump re-enters a scope that had ended.
OPAQUE static void retry(void) {
  static int rounds;
  {
    char scoped[40];
    setjmp(target);
    fill(scoped, sizeof scoped);
    if (!rounds++) longjmp(target, 1);
  }
}

int main(void) {
  attempt(100);
  sweep();
  retry();
  sweep();
  return 0;
}
