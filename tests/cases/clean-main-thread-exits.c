// The main thread leaves by pthread_exit, and another finishes the program.
// expect: clean
#include "cases.h"
#include <pthread.h>

static pthread_t first;
static void quit(void) { pthread_exit(&first); }
static void *survivor(void *unused) {
  void *result;
  CHECK(pthread_join(first, &result) == 0 && result == &first);
  return NULL;
}
int main(void) {
  pthread_t second;
  first = pthread_self();
  atexit(sweep);
  pthread_create(&second, NULL, survivor, NULL);
  nest(8, quit);
  return 1;
}
