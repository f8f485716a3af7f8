// What libraries do before main. With -DLIBRARY and one of the macros below this is such a library;
// otherwise it is a program that reads its input and calls job(), or with -DHARNESS a harness.
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int job(void);

#if defined POOL || defined LONE_WORKER || defined HARNESS
static sem_t go, done;

static void *work(void *unused) {
  for (;;) sem_wait(&go), sem_post(&done);
  return unused;
}

static void start_worker(void) {
  sem_init(&go, 0, 0);
  sem_init(&done, 0, 0);
  pthread_create(&(pthread_t){0}, NULL, work, NULL);
}

int job(void) { return sem_post(&go) || sem_wait(&done); }
#endif

#ifdef POOL
// It restarts its worker in a fork handler, as OpenBLAS does.
__attribute__((constructor)) static void init(void) {
  start_worker();
  pthread_atfork(NULL, NULL, start_worker);
}
#endif

#ifdef LONE_WORKER
__attribute__((constructor)) static void init(void) { start_worker(); }
#endif

#ifdef LOCK
// Its lock is held across each fork, and each child gets a generation of its own.
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static int generation;

static void take(void) { pthread_mutex_lock(&lock); }
static void release(void) { pthread_mutex_unlock(&lock); }
static void renew(void) { generation++, release(); }

__attribute__((constructor)) static void init(void) { pthread_atfork(take, release, renew); }

int job(void) { return pthread_mutex_trylock(&lock) || generation != 1; }
#endif

#ifdef SMALL_SIGNAL_STACK
// It never takes a signal, so 8 KB are enough.
static char *neighbour;

__attribute__((constructor)) static void init(void) {
  neighbour = calloc(1, 8192);
  sigaltstack(&(stack_t){malloc(8192), 0, 8192}, NULL);
}

int job(void) {
  for (int i = 0; i < 8192; i++)
    if (neighbour[i]) return 1;
  free(neighbour);
  return 0;
}
#endif

#ifdef HARNESS
int LLVMFuzzerInitialize(int *argc, char ***argv) {
  start_worker();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) { return job(); }
#elif !defined LIBRARY
int main(int argc, char **argv) {
  fgetc(fopen(argv[argc - 1], "rb"));
  return job();
}
#endif
