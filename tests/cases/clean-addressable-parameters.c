// Takes the address of register, stack and aggregate parameters, and of returned aggregates.
// expect: clean
#include "cases.h"
#include <stdarg.h>

typedef struct {
  char bytes[3];
} Small;
typedef struct {
  char bytes[45];
} Large;

OPAQUE static Large pass(char c, Small small, Large large, long double real, ...) {
  va_list list;
  va_start(list, real);
  Large extra = va_arg(list, Large);
  va_end(list);
  CHECK(*hide(&c) == 'c' && hide(&small)[2] == 3 && hide(&large)[44] == 4 && hide(&extra)[44] == 4);
  CHECK(*(long double *)hide(&real) == 0.5);
  fill(&c, 1), fill(&small, sizeof small), fill(&large, sizeof large), fill(&real, sizeof real);
  return large;
}
int main(void) {
  Large large = {.bytes[44] = 4};
  large = pass('c', (Small){{1, 2, 3}}, large, 0.5, large);
  sweep();
  return hide(&large)[44] != 1;
}
