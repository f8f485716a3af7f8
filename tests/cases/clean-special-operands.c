// Segment-relative memory, register variables, asm operands and live registers around checks.
// expect: clean
#include "cases.h"
#include <string.h>

static __thread char per_thread[13];
__attribute__((naked, noipa)) static int naked(void) { __asm__("movl $7, %eax\n\tret"); }
__attribute__((ms_abi, noipa)) static double foreign(char *marks, double a, long b) {
  char local[5];
  fill(local, sizeof local);
  return marks[12] + a + b;
}
// A leaf keeps values in every register and in the red zone while each load takes the slow path.
OPAQUE static double leaf(volatile char *marks, long a, long b, long c, long d, long e, double x) {
  volatile long spilled = 11;
  long double precise = x;
  for (int i = 0; i < 13; i++) {
    a += marks[i], b ^= a, c += b, d -= c, e += d;
    x += marks[i] * 0.5, precise += marks[12];
  }
  return a + b + c + d + e + x + precise + spilled;
}

int main(void) {
  char *marks = memset(malloc(13), 0xF7, 13);
  long a = 1, b = 2, c = 3, d = 4, e = 5, sum;
  for (int i = 0; i < 13; i++) a -= 9, b ^= a, c += b, d -= c, e += d;
  CHECK(leaf(marks, 1, 2, 3, 4, 5, 6) == a + b + c + d + e + (6 - 58.5) + (6 - 117) + 11);
  CHECK(foreign(marks, 2, 3) == -4 && naked() == 7);
  CHECK(*(void *__seg_fs *)hide(NULL) == __builtin_thread_pointer());
  register long pinned __asm__("r10") = 40;
  __asm__("lea 2(%1), %0" : "=r"(sum) : "r"(pinned), "m"(*(char(*)[13])marks));
  fill(per_thread, sizeof per_thread);
  return sum != 42;
}
