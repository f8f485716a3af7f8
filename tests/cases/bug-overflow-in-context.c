// A coroutine overflows its local array after it was suspended and resumed.
// expect: stack-buffer-overflow|heap-buffer-overflow
// asan: fails, it unpoisons a context's stack on every switch
#include "cases.h"
#include <ucontext.h>

static ucontext_t scheduler, task;
static void body(void) {
  char name[11];
  fill(name, sizeof name);
  swapcontext(&task, &scheduler);
  hide(name)[11] = 0; // BUG
}
int main(void) {
  getcontext(&task);
  task.uc_stack = (stack_t){.ss_sp = malloc(1 << 18), .ss_size = 1 << 18};
  task.uc_link = &scheduler;
  makecontext(&task, body, 0);
  for (int step = 0; step < 2; step++) swapcontext(&scheduler, &task);
  return 0;
}
