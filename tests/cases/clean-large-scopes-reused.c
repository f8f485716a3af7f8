// Large buffers come back into scope many times, poisoned whole at first and later only in part.
// expect: clean
#include "cases.h"

#include <string.h>

#define USE(size)                                                                                  \
  {                                                                                                \
    char buffer[size];                                                                             \
    memset(hide(buffer), 1, size);                                                                 \
    hide(buffer)[(size)-1] = 2;                                                                    \
  }

OPAQUE static void scopes(void) { USE(131) USE(5003) USE(60001) USE(200001) hide(NULL); }
OPAQUE static void call(void) USE(30001)

    int main(void) {
  for (int i = 0; i < 700; i++) scopes(), call();
  sweep();
}
