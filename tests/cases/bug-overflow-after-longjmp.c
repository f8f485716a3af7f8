// Overflows arrays that were live while a jump passed over deeper frames.
// expect: stack-buffer-overflow
// variants: 3
// shadow-needs: detect_stack_use_after_return=1
// asan: fails, it unpoisons the whole stack before a jump
#include "cases.h"
#include <setjmp.h>

static jmp_buf target;
static void jump(void) { longjmp(target, 1); }
OPAQUE static void recover(int variant, char *outer) {
  char own[13];
  if (!setjmp(target)) nest(4, jump);
  if (variant == 1) hide(own)[13] = 0;   // BUG
  if (variant == 2) hide(outer)[21] = 0; // BUG
  if (variant == 3) hide(outer)[40] = 0; // BUG
}

int main(int argc, char **argv) {
  char outer[21];
  recover(argc, outer);
  return 0;
}
