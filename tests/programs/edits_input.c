// A harness that decodes its input in place, and overflows a block for "X".
#include <stdlib.h>
#include <unistd.h>

__AFL_FUZZ_INIT();

int main(void) {
  __AFL_INIT();
  unsigned char *input = __AFL_FUZZ_TESTCASE_BUF;
  while (__AFL_LOOP(1000)) {
    if (__AFL_FUZZ_TESTCASE_LEN < 1) continue;
    input[0] ^= 0x20;
    volatile char *volatile block = malloc(8);
    if (input[0] == 'x') block[8] = 1;
    free((void *)block);
  }
}
