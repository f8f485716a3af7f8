// Handlers with local arrays interrupt prologues, slow paths and the allocator at random.
// expect: clean
#include "cases.h"
#include <signal.h>
#include <sys/time.h>

static volatile sig_atomic_t ticks;
static void nothing(void) {}
static void handler(int number) { nest(1, nothing), ticks++; }

int main(void) {
  signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  for (int round = 0; ticks < 300; round++) {
    char *block = malloc(round % 50);
    fill(block, round % 50);
    free(block);
    nest(round % 7, nothing);
    if (round % 16 == 0) sweep();
  }
  return 0;
}
