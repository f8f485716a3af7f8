/* A harness that returns while its thread is still reporting an error, if the input starts with A.
 */
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

static volatile int dying;

static void linger(void) {
  dying = 1;
  for (;;) pause();
}

static void *overflow(void *unused) {
  volatile char *volatile block = malloc(8);
  block[8] = 1;
  return unused;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (!size || data[0] != 'A') return 0;
  __sanitizer_set_death_callback(linger);
  pthread_create(&(pthread_t){0}, NULL, overflow, NULL);
  while (!dying) usleep(100);
  return 0;
}
