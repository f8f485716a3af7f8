// Impossible requests fail as libc's do, and leave the old block and errno in order.
// expect: clean
// asan: fails, it reports the requests
#include "cases.h"
#include <errno.h>
#include <malloc.h>
#include <stdint.h>

#define FAILS(call) (errno = 0, !hide(call) && *(volatile int *)&errno == ENOMEM)
int main(void) {
  volatile size_t most = SIZE_MAX;
  void *block = malloc(10), *aligned;
  for (size_t less = 0; less < 5000; less += 7) CHECK(FAILS(malloc(most - less)));
  CHECK(FAILS(calloc(most / 2 + 2, 2)) && FAILS(reallocarray(block, most / 2 + 2, 2)));
  CHECK(FAILS(realloc(block, most - 8)) && FAILS(memalign(4096, most - 4096)));
  CHECK(FAILS(pvalloc(most - 8)) && posix_memalign(&aligned, 64, most / 2) == ENOMEM);
  CHECK(posix_memalign(&aligned, 24, 8) == EINVAL && posix_memalign(&aligned, 4, 8) == EINVAL);
  CHECK(!posix_memalign(&aligned, 1 << 24, 1) && (uintptr_t)hide(aligned) % (1 << 24) == 0);
  fill(block, malloc_usable_size(block));
  *(volatile int *)&errno = EDOM;
  free(hide(block)), free(aligned), free(hide(malloc(1 << 24)));
  CHECK(*(volatile int *)&errno == EDOM && malloc_usable_size(NULL) == 0);
  malloc_trim(0), mallopt(M_MMAP_THRESHOLD, 1 << 20), mallinfo2();
  return 0;
}
