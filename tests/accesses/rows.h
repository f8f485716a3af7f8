/* Runs a table of accesses. Each row touches `extent` bytes of its buffer, and runs in two
 * children: with a heap block of just that size, and with one that is a byte shorter. A row whose
 * extent is 0 must be silent on a freed block. test_accesses.py reads the output. */
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void run_once(const char *name, const char *expected, void (*access)(char *), size_t size) {
  fprintf(stderr, "@ %s %s\n", expected, name);
  if (fork() == 0) {
    char *volatile block = (char *)aligned_alloc(64, 64);
    free(block);
    if (size && posix_memalign((void **)&block, 64, size) != 0) _exit(2);
    for (size_t i = 0; i < size; i++) block[i] = 0;
    access(block);
    _exit(0);
  }
  int status;
  wait(&status);
  fprintf(stderr, "status %d\n", status);
}

static void run_row(const char *name, void (*access)(char *), size_t extent) {
  run_once(name, "clean", access, extent);
  if (extent > 1) run_once(name, "heap-buffer-overflow", access, extent - 1);
  if (extent) run_once(name, "heap-use-after-free", access, 0);
}

#define ROW_AT(line, extent, ...)                                                                  \
  __attribute__((noipa)) static void access##line(char *p) { __VA_ARGS__; }                        \
  __attribute__((constructor)) static void row##line(void) {                                       \
    run_row("line " #line, access##line, extent);                                                  \
  }
#define ROW_HERE(line, ...) ROW_AT(line, __VA_ARGS__)
#define ROW(...) ROW_HERE(__LINE__, __VA_ARGS__)

/* Keeps a value from being optimised away, or from being known. */
#define KEEP(value)                                                                                \
  ({                                                                                               \
    volatile __typeof__(value) kept = (value);                                                     \
    kept;                                                                                          \
  })

int main(void) { return 0; }
