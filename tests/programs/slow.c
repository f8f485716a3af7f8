// Its input's first byte chooses what it does. As a harness with -DHARNESS, or else with a file.
//   L  loops for ever, and keeps the heap, the stack and the kernel busy
//   W  waits for 30 ms, and aborts if that is interrupted
//   C  takes an edge of its own, loops for 30 ms, and then overflows
//   !  overflows the last of many blocks
#include "../cases/cases.h"
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static void churn(size_t turn) {
  char *volatile block = malloc(turn % 16 ? 3000 : turn * 4099 % 400000 + 1);
  block[0] = 1;
  if (turn % 3) free(block);
  if (turn % 5 == 0) fclose(fopen("/dev/null", "r"));
  if (turn % 7 == 0) munmap(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANON, -1, 0), 4096);
}

static void overflow(void) {
  volatile char *volatile block = NULL;
  for (int i = 0; i < 100; i++) block = malloc(3000);
  block[3200] = 1;
}

static long milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  int what = size ? data[0] : 0;
  for (size_t turn = 0; what == 'L'; turn++)
    if (turn < 2000) churn(turn);
  if (what == 'W' && usleep(30000) != 0) abort();
  if (what == 'C')
    for (long end = milliseconds() + 30; milliseconds() < end;) continue;
  if (what == 'C' || what == '!') overflow();
  return 0;
}

#ifndef HARNESS
int main(int argc, char **argv) {
  uint8_t byte;
  int fd = open(argv[argc - 1], O_RDONLY);
  LLVMFuzzerTestOneInput(&byte, read(fd, &byte, 1));
  printf("the next descriptor is %d\n", open("/dev/null", O_RDONLY));
  return 0;
}
#endif
