// A harness on __AFL_FUZZ_TESTCASE_BUF. The input's first letter says what it does with the buffer.
#include "../cases/cases.h"
#include <string.h>
#include <unistd.h>

__AFL_FUZZ_INIT();

int main(void) {
#ifdef EARLY
  volatile unsigned char *input = __AFL_FUZZ_TESTCASE_BUF;
  __AFL_INIT();
#else
  __AFL_INIT();
  volatile unsigned char *input = __AFL_FUZZ_TESTCASE_BUF;
#endif
  while (__AFL_LOOP(1000)) {
    size_t size = __AFL_FUZZ_TESTCASE_LEN;
    CHECK(size == __AFL_FUZZ_TESTCASE_LEN);
    if (!size) continue;
    int action = input[0];
    for (size_t i = 1; i < size; i++) CHECK(input[i] == '.');
    fill(hide(input), size);
    if (action == 'r') (void)input[size];
    if (action == 'u') (void)input[-1];
    if (action == 't' || action == 'w') input[size] = 0;
    if (action == 't') CHECK(strlen(hide(input)) == size);
    if (action == 'w') input[size + 1] = 0;
  }
}
