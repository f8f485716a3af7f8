// No two running calls share a variable, whatever interrupts, abandons or suspends them.
// expect: clean
// flags: -pthread
#include "cases.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <ucontext.h>

static __thread jmp_buf back;
static ucontext_t home, away;

OPAQUE static void hold(long depth, void (*innermost)(void)) {
  long own[3] = {depth, (long)own}, large[40];
  hide(own), hide(large);
  large[39] = depth;
  depth ? hold(depth - 1, innermost) : innermost();
  CHECK(*(long *)hide(own) == depth && own[1] == (long)own && large[39] == depth);
}
static void nothing(void) {}
static void jump(void) { longjmp(back, 1); }
static void leave(void) { pthread_exit(NULL); }
static void on_alarm(int number) { hold(3, nothing); }
static void churn(void) {
  for (volatile int i = 0; i < 3000; i++)
    if (!setjmp(back)) hold(i % 23, i % 3 ? nothing : jump);
}
static void *work(void *unused) {
  hold(5, churn);
  hold(5, leave);
  return NULL;
}
static void yield(void) { swapcontext(&away, &home); }
static void coroutine(void) { hold(7, yield); }

int main(void) {
  char stack[1 << 18];
  getcontext(&away);
  away.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  away.uc_link = &home;
  makecontext(&away, coroutine, 0);
  swapcontext(&home, &away);

  signal(SIGALRM, on_alarm);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  hold(3000, churn);
  for (int round = 0; round < 3; round++) {
    pthread_t threads[3];
    for (int i = 0; i < 3; i++) pthread_create(&threads[i], NULL, work, NULL);
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
  }
  signal(SIGALRM, SIG_IGN);
  swapcontext(&home, &away);
}
