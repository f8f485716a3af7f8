/* Overflows a mapping of its own, by a little (E) and without end (R). */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
static volatile char *map(long n) {
  return mmap(0, n, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}
int main(int c, char **v) {
  volatile char *page = map(4096);
  char b = 0;
  if (read(open(v[1], O_RDONLY), &b, 1) != 1) return 0;
  if (b == 'E')
    for (int i = 0; i < 4096 + 64; i++) page[i] = 'A';
  if (b == 'R')
    for (volatile char *p = map(1 << 20);; p++) *p = 'A';
  return 0;
}
