// For pmu.c. The input's first byte is a digit that chooses a branch to show to the samples, and
// the second says how to end.
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static void spin(unsigned choice, unsigned long turns) {
  char *code = (char *)spin;
  __asm__ volatile("1: dec %0; jnz 1b"
                   : "+r"(turns)
                   : "a"(0), "b"(code), "c"(code + choice), "d"(0), "S"(0), "D"(0));
}

static void leave(int number) { _exit(number); }

__attribute__((constructor)) static void handle(void) { signal(SIGFPE, leave); }

int main(void) {
  char input[2] = {0};
  if (read(0, input, sizeof input) < 1) return 1;
  if (input[0] != '0') spin(input[0] - '0', 30000000);
  char *volatile block = malloc(1);
  switch (input[1]) {
  case '_': _exit(3);
  case 'E': _Exit(4);
  case 'q': quick_exit(5);
  case 'a': abort();
  case 't': __builtin_trap();
  case 's': *(volatile int *)8 = 0; break;
  case 'f': raise(SIGFPE); break;
  case 'k': raise(SIGKILL); break;
  case 'd': free(block); break;
  case 'h': spin(input[0] - '0', -1);
  }
  free(block);
}
