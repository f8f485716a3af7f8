// A handler on an alternate stack jumps to the main stack; both stacks are then reused.
// expect: clean
#include "cases.h"
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf target;
static void jump(void) { siglongjmp(target, 1); }
static void handler(int number) {
  sweep();
  nest(4, jump);
}
static void interrupt(void) { raise(SIGUSR1); }

int main(void) {
  stack_t stack = {.ss_sp = malloc(1 << 17), .ss_size = 1 << 17};
  sigaltstack(&stack, NULL);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
  for (volatile int round = 0; round < 3; round++) {
    if (!sigsetjmp(target, 1)) nest(8, interrupt);
    sweep();
  }
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  fill(stack.ss_sp, stack.ss_size);
  return 0;
}
