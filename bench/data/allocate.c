/* Shares ALLOCATIONS among THREADS, each replacing random blocks in a small live set. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { LIVE_BLOCKS = 4096, MAX_BLOCK_BYTES = 512, MAX_THREADS = 64 };

static long allocations_per_thread;

static void *churn(void *seed) {
  volatile char *live[LIVE_BLOCKS] = {0};
  uint64_t random = (uintptr_t)seed;

  for (long i = 0; i < allocations_per_thread; i++) {
    random = random * 6364136223846793005u + 1442695040888963407u;
    size_t slot = (random >> 48) % LIVE_BLOCKS;
    size_t size = 1 + (random >> 32) % MAX_BLOCK_BYTES;

    free((void *)live[slot]);
    live[slot] = malloc(size);
    if (!live[slot]) abort();
    live[slot][0] = 1;
    live[slot][size - 1] = 1;
  }
  for (size_t slot = 0; slot < LIVE_BLOCKS; slot++) free((void *)live[slot]);
  return NULL;
}

int main(int argc, char **argv) {
  pthread_t threads[MAX_THREADS];
  long count = argc == 3 ? atol(argv[2]) : 0;

  if (count < 1 || count > MAX_THREADS) {
    fprintf(stderr, "usage: %s ALLOCATIONS THREADS\n", argv[0]);
    return 2;
  }
  allocations_per_thread = atol(argv[1]) / count;
  for (long i = 0; i < count; i++)
    if (pthread_create(&threads[i], NULL, churn, (void *)(i + 1)) != 0) return 1;
  for (long i = 0; i < count; i++) pthread_join(threads[i], NULL);
  return 0;
}
