// Reads 0xF7 bytes just before a page that is unmapped, forbidden or past the end of a file.
// expect: clean
#define _GNU_SOURCE
#include "cases.h"
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

OPAQUE static void read_tail(char *page) {
  char copy[64], *end = page + 4096;
  memset(page, 0xF7, 4096);
  *(volatile int *)&errno = EDOM;
  for (int back = 1; back <= 16; back++) CHECK(((volatile char *)end)[-back] == '\xF7');
  CHECK(((volatile short *)end)[-1] && ((volatile int *)end)[-1] && ((volatile long *)end)[-1]);
  for (volatile int size = 1; size < 64; size++) hide(memcpy(copy, end - size, size));
  CHECK(*(volatile int *)&errno == EDOM);
}

int main(void) {
  int access = PROT_READ | PROT_WRITE, file = memfd_create("page", 0);
  char *pages = mmap(NULL, 8192, access, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + 4096, 4096, PROT_NONE);
  read_tail(pages);
  munmap(pages + 4096, 4096);
  read_tail(pages);
  CHECK(ftruncate(file, 4096) == 0);
  read_tail(mmap(NULL, 8192, access, MAP_SHARED, file, 0));
  return 0;
}
