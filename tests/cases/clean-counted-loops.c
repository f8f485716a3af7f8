// Loops whose counts promise more accesses than they make, or that end just at an object's end.
// expect: clean
#include "cases.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

static sigjmp_buf escape;

OPAQUE static int find(const char *bytes, int count) {
  for (int i = 0; i < count; i++)
    if (bytes[i]) return i;
  return -1;
}
OPAQUE static void jump_at_one(const char *bytes, int count) {
  for (int i = 0; i < count; i++)
    if (bytes[i]) siglongjmp(escape, 1);
}
OPAQUE static void count_up(char *to, const char *from, int count) {
  for (int i = 0; i < count; i++) to[i] = (char)(from[i] + i);
}
OPAQUE static int sum_and_copy(const char *bytes, char *copy, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) {
    sum += bytes[i];
    if (copy) copy[i] = bytes[i];
  }
  return sum;
}
static void leave(int number) { siglongjmp(escape, number); }

int main(void) {
  char *bytes = calloc(101, 1), *page = calloc(8192, 1);
  bytes[100] = 1;
  CHECK(find(bytes, 1 << 30) == 100);
  if (!sigsetjmp(escape, 1)) jump_at_one(bytes, 1 << 30);
  CHECK(sum_and_copy(bytes, NULL, 101) == 1);
  count_up(page, bytes, 101);
  CHECK(page[99] == 99 && page[100] == 101);

  // The turns before the end of a mapped file have been made when the signal comes.
  int file = fileno(tmpfile());
  CHECK(ftruncate(file, 4096) == 0);
  signal(SIGBUS, leave);
  char *mapped = mmap(NULL, 8192, PROT_READ, MAP_SHARED, file, 0);
  if (!sigsetjmp(escape, 1)) count_up(page, mapped, 8192);
  CHECK(page[4001] == (char)4001);
  return 0;
}
