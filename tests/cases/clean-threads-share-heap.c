// Threads with the smallest stacks pass blocks to each other, resize them and free them.
// expect: clean
#include "cases.h"
#include <limits.h>
#include <pthread.h>

static size_t *slots[64];
static void *worker(void *argument) {
  unsigned seed = (size_t)argument;
  for (int i = 0; i < 10000; i++) {
    size_t size = 8 + rand_r(&seed) % (i % 500 ? 150 : 300000), *block = malloc(size);
    fill(block, size < 200 ? size : 200);
    *block = size;
    block = __atomic_exchange_n(&slots[rand_r(&seed) % 64], block, __ATOMIC_ACQ_REL);
    if (block) hide(block)[*block - 1] = 0;
    free(i % 4 ? block : realloc(block, 33));
  }
  return NULL;
}

int main(void) {
  pthread_t threads[4];
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, PTHREAD_STACK_MIN);
  for (size_t i = 0; i < 4; i++)
    CHECK(!pthread_create(&threads[i], &attributes, worker, (void *)i));
  for (size_t i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  return 0;
}
