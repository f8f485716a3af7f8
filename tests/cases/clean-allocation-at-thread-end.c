// Destructors of thread-specific data allocate in every round, also after those of the allocator.
// expect: clean
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

static pthread_key_t key;
static char *volatile block;

static void allocate(void) {
  for (size_t size = 8; size < 900000; size *= 3) {
    if ((block = calloc(1, size))[size / 2]) abort();
    block[size / 2] = 1;
    free(block);
  }
}

static void at_end(void *round) {
  allocate();
  pthread_setspecific(key, round);
}

static void *work(void *allocates) {
  if (allocates) allocate();
  pthread_setspecific(key, &key);
  return NULL;
}

int main(void) {
  for (int i = 0; i < 200; i++) allocate(); /* uses up the nurseries */
  pthread_key_create(&key, at_end);
  for (uintptr_t i = 0; i < 4; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, (void *)(i % 2));
    pthread_join(thread, NULL);
  }
  return 0;
}
