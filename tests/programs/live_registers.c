/* Keeps many integers and vectors in registers across comparisons, and prints their sum. */
#include <stdint.h>
#include <stdio.h>

typedef uint32_t vector __attribute__((vector_size(VECTOR_BYTES)));

#define EACH(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
#define DECLARE(n)                                                                                 \
  uint64_t number##n = seed + n;                                                                   \
  vector lanes##n = (vector){1, 2, 3, 4} + seed * n;
#define STEP(n)                                                                                    \
  number##n = number##n * 31 + seed;                                                               \
  lanes##n += (lanes##n << 3) ^ seed;
#define ADD(n)                                                                                     \
  total += number##n;                                                                              \
  all ^= lanes##n;

__attribute__((noinline)) static uint64_t mix(uint32_t seed) {
  EACH(DECLARE)
  for (int i = 0; i < 20; i++) {
    EACH(STEP)
    if (number1 > number2) seed += 3;
    switch ((uint16_t)number3) {
    case 300: seed ^= 5; break;
    case 4000: seed *= 7; break;
    case 9000: seed -= 11; break;
    case 50000: seed >>= 1; break;
    }
  }
  uint64_t total = 0;
  vector all = {0};
  EACH(ADD)
  for (unsigned i = 0; i < sizeof all / sizeof all[0]; i++) total = total * 3 + all[i];
  return total;
}

int main(void) { printf("%lx\n", mix(getchar())); }
