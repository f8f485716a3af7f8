// Coroutines switch with _longjmp between two heap stacks, whose neighbours must stay as they are.
// expect: clean
// asan: fails, it warns about stacks that it does not know
#include "cases.h"
#include <setjmp.h>
#include <ucontext.h>

static jmp_buf scheduler, task;
static void yield(void) {
  if (!_setjmp(task)) _longjmp(scheduler, 1);
}
static void body(void) {
  for (;;) nest(3, yield), sweep();
}
static void resume(void) {
  if (!_setjmp(scheduler)) _longjmp(task, 1);
}

int main(void) {
  static ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = malloc(1 << 16), .ss_size = 1 << 16};
  makecontext(&context, body, 0);
  if (!_setjmp(scheduler)) setcontext(&context);
  for (int i = 0; i < 5; i++) nest(3, resume), sweep();
  free(context.uc_stack.ss_sp);
  return 0;
}
