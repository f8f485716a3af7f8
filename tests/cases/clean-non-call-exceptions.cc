// Signal handlers turn a faulting load and a division by zero into exceptions.
// expect: clean
// flags: -fnon-call-exceptions
#include "cases.h"
#include <signal.h>
#include <sys/mman.h>

static volatile int *forbidden, zero, seven = 7;
static void handler(int number) { throw number; }
static void load() {
  char local[19];
  fill(local, sizeof local);
  zero = *forbidden;
}
static void divide() { zero = seven / zero; }
static int outcome(void (*fault)()) {
  try {
    nest(4, fault);
  } catch (int number) {
    sweep();
    return number;
  }
  return 0;
}

int main() {
  forbidden = (int *)mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  struct sigaction action = {};
  action.sa_handler = handler;
  action.sa_flags = SA_NODEFER;
  sigaction(SIGSEGV, &action, nullptr);
  sigaction(SIGFPE, &action, nullptr);
  CHECK(outcome(load) == SIGSEGV && outcome(divide) == SIGFPE);
  try { // the faulting load is in the frame that catches
    zero = *forbidden;
  } catch (int) {
    return 0;
  }
  return 1;
}
