// Starts new contexts on heap, global, mapped and local stacks that abandoned ones had used.
// expect: clean
// asan: fails, it prints a warning about swapcontext on stderr
#include "cases.h"
#include <sys/mman.h>
#include <ucontext.h>

enum { SIZE = 1 << 16 };
static ucontext_t scheduler, task;
static void yield(void) { swapcontext(&task, &scheduler); }
static void body(void) { sweep(), nest(8, yield); }

OPAQUE static void abandon_on(char *stack) {
  for (int round = 0; round < 3; round++) {
    getcontext(&task);
    task.uc_stack = (stack_t){.ss_sp = stack, .ss_size = SIZE};
    makecontext(&task, body, 0);
    swapcontext(&scheduler, &task);
  }
}

int main(void) {
  static char global[SIZE];
  char local[SIZE];
  abandon_on(global);
  abandon_on(local);
  abandon_on(malloc(SIZE));
  abandon_on(mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  return 0;
}
