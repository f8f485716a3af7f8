// A function that never returns overflows its caller's array.
// expect: stack-buffer-overflow
// shadow-needs: detect_stack_use_after_return=1
// asan: fails, it unpoisons the whole stack before such a call
#include "cases.h"

OPAQUE __attribute__((noreturn)) static void die(char *message) {
  message[10] = 0; // BUG
  exit(0);
}
int main(void) {
  char message[10];
  die(message);
}
