// AFL++'s macros as its manual uses them. Each round prints the start-up time and the input.
// -DLOOP=N asks for persistent mode, -DBUFFER for __AFL_FUZZ_TESTCASE_BUF.
#include "../cases/cases.h"
#include <time.h>
#include <unistd.h>

#ifdef BUFFER
__AFL_FUZZ_INIT();
#endif

int main(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
#ifdef __AFL_HAVE_MANUAL_CONTROL
  __AFL_INIT();
#endif
#ifdef BUFFER
  unsigned char *data = __AFL_FUZZ_TESTCASE_BUF;
#else
  unsigned char data[100];
#endif
#ifdef LOOP
  while (__AFL_LOOP(LOOP))
#endif
  {
#ifdef BUFFER
    int size = __AFL_FUZZ_TESTCASE_LEN;
#else
    int size = read(STDIN_FILENO, data, sizeof data);
#endif
    dprintf(STDOUT_FILENO, "%ld.%09ld %.*s", now.tv_sec, now.tv_nsec, size, data);
    if (data[0] == '!') hide(malloc(13))[13] = 0;
#ifndef NEVER_HANG
    while (data[0] == 'H') hide(data);
#endif
  }
  return 0;
}
