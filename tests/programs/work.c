// work FILE: does as much as the input's first byte says.
//   L little   H much   G, T take 2 or 6 GB   ! overflow   W hang
// With CLOCK defined, its start-up reads the clock and its options.
#include "../cases/cases.h"
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

static char table[4096];

static void take(size_t gigabytes) {
  char *block = malloc(gigabytes << 30);
  CHECK(block);
  fill(block + (gigabytes << 30) - 1, 1);
  free(block);
}

int main(int argc, char **argv) {
#ifdef CLOCK
  srand(time(NULL));
  CHECK(!getenv("STARTED") && !setenv("STARTED", "1", 1));
  CHECK(open("/dev/null", O_RDONLY) >= 0 && argv[0][0] != 'x');
  argv[0][0] = 'x';
#endif
  char text[16] = "";
  int fd = argc > 1 ? open(argv[1], O_RDONLY) : 0;
  CHECK(fd >= 0 && fd < 8 && read(fd, text, sizeof text - 1) >= 0);
  CHECK(write(STDOUT_FILENO, text, 1) == 1);
  switch (text[0]) {
  case 'H':
    for (int i = 0; i < 16; i++) fill(table, sizeof table - 1);
    break;
  case 'G': take(2); break;
  case 'T': take(6); break;
#ifndef CORRECT
  case '!': fill(hide(malloc(13)), 14); break;
  case 'W': pause();
#endif
  }
  return 0;
}
