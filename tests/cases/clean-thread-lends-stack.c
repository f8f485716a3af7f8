// C11 threads exit from deep frames; a later one lends the same stack to the main thread.
// expect: clean
#include "cases.h"
#include <semaphore.h>
#include <threads.h>

static sem_t lent, returned;
static char *loan;
static void quit(void) { thrd_exit(0); }
static int leaver(void *unused) { return nest(8, quit), 1; }
__attribute__((no_sanitize_address)) static int lender(void *unused) {
  char area[16384];
  loan = hide(area);
  sem_post(&lent);
  return sem_wait(&returned);
}

int main(void) {
  thrd_t thread;
  sem_init(&lent, 0, 0), sem_init(&returned, 0, 0);
  thrd_create(&thread, leaver, NULL);
  thrd_join(thread, NULL);
  thrd_create(&thread, lender, NULL);
  sem_wait(&lent);
  fill(loan, 16384);
  sem_post(&returned);
  return thrd_join(thread, NULL) != thrd_success;
}
