// Abandons a context whose stack is a local array; that frame returns and its space is reused.
// expect: clean
// asan: fails, it prints a warning about swapcontext on stderr
#include "cases.h"
#include <ucontext.h>

static ucontext_t scheduler, task;
static void yield(void) { swapcontext(&task, &scheduler); }
static void body(void) { nest(4, yield); }

OPAQUE static void abandon(void) {
  char stack[1 << 15];
  getcontext(&task);
  task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&task, body, 0);
  swapcontext(&scheduler, &task);
}
int main(void) {
  abandon();
  sweep();
  return 0;
}
