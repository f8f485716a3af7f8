// Leaves frames with redzones by every form of longjmp, then reuses their stack.
// expect: clean
// variants: 6
#include "cases.h"
#include <setjmp.h>
#include <signal.h>

void __longjmp_chk(sigjmp_buf, int);
static sigjmp_buf target;
static void *builtin_target[5];

static void plain(void) { longjmp(target, 1); }
static void underscore(void) { _longjmp(target, 1); }
static void with_mask(void) { siglongjmp(target, 1); }
static void fortified(void) { __longjmp_chk(target, 1); }
static void handler(int number) { nest(2, with_mask); }
static void from_handler(void) { raise(SIGUSR1); }
OPAQUE static void builtin(void) { __builtin_longjmp(builtin_target, 1); }

int main(int argc, char **argv) {
  static void (*const jumps[])(void) = {plain, underscore, with_mask, fortified, from_handler};
  signal(SIGUSR1, handler);
  if (argc <= 5) {
    if (!sigsetjmp(target, 1)) nest(8, jumps[argc - 1]);
  } else if (!__builtin_setjmp(builtin_target)) {
    nest(8, builtin);
  }
  sweep();
  return 0;
}
