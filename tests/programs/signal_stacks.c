/* Runs a handler that asks for an alternate stack and needs 300 KB. The first byte of the input
 * chooses how the handler gets there. Prints "ok" if the program came through. */
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile size_t excess;
static volatile int calls, jumps;
static sigjmp_buf safety;

static void handler(int number) {
  volatile char work[300 << 10];
  for (size_t i = 0; i < sizeof work + excess; i++) work[i] = (char)number;
  calls++;
  if (jumps) siglongjmp(safety, 1);
}

static void install(int number) {
  sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_ONSTACK}, NULL);
}

__attribute__((constructor)) static void install_early(void) {
  if (getenv("INSTALL_EARLY")) install(SIGUSR1);
}

static void *install_here(void *unused) { return install(SIGUSR1), unused; }
static void *raise_here(void *unused) { return raise(SIGUSR1), unused; }
static void *do_both(void *unused) { return raise_here(install_here(unused)); }

static void in_thread(void *(*routine)(void *)) {
  pthread_t thread;
  if (pthread_create(&thread, NULL, routine, NULL) || pthread_join(thread, NULL)) exit(3);
}

static void use_own_stack_for_a_while(void) {
  static char room[1 << 20];
  stack_t old;
  if (sigaltstack(&(stack_t){room, 0, sizeof room}, &old) || old.ss_flags != SS_DISABLE) exit(3);
  do_both(NULL);
  if (sigaltstack(&old, NULL)) exit(3);
}

/* The runtime hides its stack from sigaltstack, so this asks the kernel. A write to a pipe fails
 * if its buffer cannot be read. */
static void *check_guards(void *unused) {
  stack_t stack;
  int ends[2];
  if (syscall(SYS_sigaltstack, NULL, &stack) || stack.ss_flags || pipe(ends)) exit(3);
  char *start = stack.ss_sp, *end = start + stack.ss_size;
  char *places[] = {start - 4096, start - 1, start, end - 1, end};
  for (int i = 0; i < 5; i++) putchar(syscall(SYS_write, ends[1], places[i], 1) == 1 ? 'r' : '-');
  putchar('\n');
  return unused;
}

int main(int argc, char **argv) {
  FILE *file = fopen(argv[argc - 1], "rb");
  switch (file ? getc(file) : EOF) {
  case '-': calls++; break;
  case 'm': do_both(NULL); break;
  case 'e': raise_here(NULL); break;
  case 't': in_thread(do_both); break;
  case 'i': in_thread(install_here), raise_here(NULL); break;
  case 'r': install_here(NULL), in_thread(raise_here); break;
  case 'd': use_own_stack_for_a_while(), raise_here(NULL); break;
  case 'o': excess = 1, do_both(NULL); break;
  case 's':
    install(SIGSEGV);
    jumps = 1;
    while (sigsetjmp(safety, 1), calls < 3) *(volatile int *)(uintptr_t)excess = 1;
    break;
  case 'g': check_guards(NULL), do_both(NULL), check_guards(NULL), in_thread(check_guards); break;
  default: return 2;
  }
  free(malloc(10));
  return !calls || puts("ok") < 0;
}
