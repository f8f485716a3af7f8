/* A harness whose start-up makes the kind of memory that the variable KIND names. Each run prints
 * what it finds there, and then changes it. */
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { PAGE = 4096, SIZE = 16 * PAGE, GUARD_INSTALL = 102, DROPPABLE = 8, UNSUPPORTED = 77 };

static char *memory;

static int is(const char *kind) { return strcmp(getenv("KIND"), kind) == 0; }

static char *map(void *start, int flags) {
  return mmap(start, SIZE, PROT_READ | PROT_WRITE, MAP_ANONYMOUS | flags, -1, 0);
}

/* The server gives a lock that is held at the snapshot to each run, by writing to it. */
static void hold_lock(void *place) {
  pthread_mutex_t *lock = place;
  *lock = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  pthread_mutex_lock(lock);
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  memory = is("heap-guard") ? aligned_alloc(PAGE, SIZE)
                            : map(NULL, is("droppable") ? DROPPABLE : MAP_PRIVATE);
  if (memory == MAP_FAILED) exit(UNSUPPORTED);
  memset(memory, 1, SIZE);
  hold_lock(memory + 2 * PAGE);
  if (((is("guard") || is("heap-guard")) && madvise(memory, PAGE, GUARD_INSTALL)) ||
      (is("wiped") && madvise(memory, SIZE, MADV_WIPEONFORK)) ||
      (is("withheld") && madvise(memory, SIZE, MADV_DONTFORK)))
    exit(UNSUPPORTED);
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size && data[0] == 'T') memory[0] = 1;
  if (!size || data[0] != 'L') return 0;
  if (is("withheld"))
    printf("%s ", map(memory, MAP_PRIVATE | MAP_FIXED_NOREPLACE) == memory ? "absent" : "present");
  int any = 0;
  for (int i = PAGE; i < SIZE; i++) any |= memory[i];
  puts(any ? "kept" : "zero");
  fflush(stdout);
  memset(memory + PAGE, 2, SIZE - PAGE);
  return 0;
}
