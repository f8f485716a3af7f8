// Compares strings of every short length that end just before an inaccessible page.
// expect: clean
// flags: -fno-builtin
#include <string.h>
#include <sys/mman.h>

int main(void) {
  char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(page + 4096, 4096, PROT_NONE);
  for (size_t length = 0; length < 50; length++) {
    char *last = memset(page + 4095 - length, 'm', length), *other = memset(page, 'm', 64);
    page[4095] = other[length] = 0;
    if (strcmp(last, other) || strcmp(other, last) || strncmp(page + 4096, other, 0)) return 1;
    for (size_t at = 0; at <= length; at++) {
      other[at] = '\xe0';
      if (strcmp(last, other) >= 0 || strncmp(other, last, at + 1) <= 0) return 2;
      if (strncmp(last, other, at)) return 3;
      other[at] = 'm';
    }
    page[4095] = 'm';
    if (strncmp(last, other, length + 1)) return 4;
  }
  return 0;
}
