// Threads are cancelled in deep frames; cleanup handlers and later threads reuse their stacks.
// expect: clean
// variants: 2
// asan: fails, its poison outlives the cancelled frames
#include "cases.h"
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

static sem_t ready;
static pthread_key_t key;
static int asynchronous;

static void cleanup(void *unused) { sweep(); }
static void block(void) {
  sem_post(&ready);
  if (asynchronous) pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (;;)
    if (!asynchronous) pause();
}
static void *worker(void *unused) {
  sweep();
  pthread_setspecific(key, &key);
  pthread_cleanup_push(cleanup, NULL);
  nest(8, block);
  pthread_cleanup_pop(0);
  return NULL;
}

int main(int argc, char **argv) {
  asynchronous = argc > 1;
  sem_init(&ready, 0, 0);
  pthread_key_create(&key, cleanup);
  for (int round = 0; round < 3; round++) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, worker, NULL);
    sem_wait(&ready);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    CHECK(result == PTHREAD_CANCELED);
  }
  return 0;
}
