// A thread exits from deep frames on a stack that its creator then uses as a buffer.
// expect: clean
#include "cases.h"
#include <pthread.h>

static void quit(void) { pthread_exit(NULL); }
static void *worker(void *unused) { return nest(8, quit), NULL; }

int main(void) {
  enum { SIZE = 1 << 18 };
  char *stack = aligned_alloc(4096, SIZE);
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, SIZE);
  CHECK(pthread_create(&thread, &attributes, worker, NULL) == 0);
  pthread_join(thread, NULL);
  fill(stack, SIZE);
  free(stack);
  return 0;
}
