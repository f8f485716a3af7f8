// Takes a few edges as many times as its input says, and one of them 256 times as it starts.
#include <stdio.h>

static volatile int sink;

__attribute__((noipa)) static void turn(void) { sink = 1; }

__attribute__((constructor)) static void start(void) {
  for (int i = 0; i < 256; i++) turn();
}

int main(void) {
  int turns;
  if (scanf("%d", &turns) != 1) return 1;
  for (int i = 0; i < turns; i++) {
    turn();
    // The flags are live on the edge that is not taken, so software coverage must keep them.
    __asm__ goto("cmp %0, %0; jne %l[wrong]; jne %l[wrong]; jc %l[wrong]" ::"r"(i) : "cc" : wrong);
  }
  return 0;
wrong:
  return 2;
}
