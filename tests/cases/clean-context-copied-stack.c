// Unchecked code saves a suspended context's stack and puts it back, as copying coroutines do.
// expect: clean
// asan: fails, it prints a warning about swapcontext on stderr
#include "cases.h"
#include <ucontext.h>

static char stack[1 << 16], saved[1 << 16];
static ucontext_t scheduler, task;
static void yield(void) { swapcontext(&task, &scheduler); }
static void body(void) { nest(4, yield), sweep(); }

OPAQUE __attribute__((no_sanitize_address)) static void move(volatile char *to,
                                                             volatile char *from) {
  for (size_t i = 0; i < sizeof stack; i++) to[i] = from[i], from[i] = 0;
}
int main(void) {
  getcontext(&task);
  task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  task.uc_link = &scheduler;
  makecontext(&task, body, 0);
  swapcontext(&scheduler, &task);
  move(saved, stack);
  for (size_t i = 0; i < sizeof saved; i++) (void)((volatile char *)saved)[i]; // copies are data
  move(stack, saved);
  swapcontext(&scheduler, &task);
  return 0;
}
