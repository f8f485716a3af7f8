// In a forked child, a new thread gets the stack of a thread that was in deep frames at the fork.
// expect: clean
#include "cases.h"
#include <pthread.h>
#include <semaphore.h>
#include <sys/wait.h>
#include <unistd.h>

static sem_t ready;
static void block(void) { sem_post(&ready), pause(); }
static void *sleeper(void *unused) { return nest(8, block), NULL; }
static void *sweeper(void *unused) { return sweep(), NULL; }

int main(void) {
  pthread_t thread;
  int status;
  sem_init(&ready, 0, 0);
  pthread_create(&thread, NULL, sleeper, NULL);
  sem_wait(&ready);
  if (fork() == 0) {
    pthread_create(&thread, NULL, sweeper, NULL);
    _exit(pthread_join(thread, NULL));
  }
  wait(&status);
  return status != 0;
}
