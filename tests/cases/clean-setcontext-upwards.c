// Uses setcontext as a longjmp, then reuses the stack that it left.
// expect: clean
// asan: fails, it does not watch setcontext
#include "cases.h"
#include <ucontext.h>

static ucontext_t target;
static volatile int jumped;
static void jump(void) { jumped = 1, setcontext(&target); }

int main(void) {
  getcontext(&target);
  if (!jumped) nest(8, jump);
  sweep();
  return 0;
}
