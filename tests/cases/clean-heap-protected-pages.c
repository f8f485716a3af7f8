// Protects, advises and locks whole pages of a heap block, as JITs and key stores do.
// expect: clean
#include "cases.h"
#include <sys/mman.h>

int main(void) {
  unsigned char *pages = aligned_alloc(4096, 3 * 4096);
  for (int i = 0; i < 3 * 4096; i++) pages[i] = 0xF7;
  CHECK(!mprotect(pages + 4096, 4096, PROT_NONE) && !mprotect(pages, 4096, PROT_READ));
  CHECK(hide(pages)[4095] == '\xF7');
  CHECK(!mprotect(pages, 3 * 4096, PROT_READ | PROT_WRITE));
  CHECK(!madvise(pages, 3 * 4096, MADV_DONTNEED) && hide(pages)[3 * 4096 - 1] == 0);
  free(pages);
  return 0;
}
