// pools NAME [NUMBER]: poisons memory by hand, in the ways that pool allocators do.
#define _GNU_SOURCE
#include "../cases/cases.h"
#include <alloca.h>
#include <pthread.h>
#include <sanitizer/asan_interface.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#define POISON ASAN_POISON_MEMORY_REGION
#define UNPOISON ASAN_UNPOISON_MEMORY_REGION
#define EXEMPT __attribute__((no_sanitize_address, noipa))

OPAQUE static int load(const volatile void *at) { return *(const volatile char *)at; }
EXEMPT static int peek(const unsigned char *at) { return *at; }
EXEMPT static void poke(unsigned char *at, int value) { *at = value; }
EXEMPT static void copy_item(void *to, const void *from) { memcpy(to, from, 40); }

static char *map(size_t size, int flags) {
  return mmap(NULL, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS, -1, 0);
}

// Random changes, against a model. Good bytes are never poisoned and keep their contents, and a
// word that was poisoned whole stays so.
static void shuffle(unsigned char *pool, size_t size, unsigned seed) {
  unsigned char *contents = malloc(size), *good = malloc(size), *bad = calloc(size, 1);
  for (size_t i = 0; i < size; i++)
    pool[i] = contents[i] = rand_r(&seed) % 4 ? rand_r(&seed) : 0xf7;
  memset(good, 1, size);
  for (int turn = 0; turn < 1500; turn++) {
    size_t start = rand_r(&seed) % size, most = turn % 8 ? 40 : size;
    size_t end = start + 1 + rand_r(&seed) % most, word = start / 8 * 8;
    if (end > size) end = size;
    int action = rand_r(&seed) % 5;
    if (action < 2) {
      POISON(pool + start, end - start);
      memset(good + start, 0, end - start);
      for (size_t i = (start + 7) / 8 * 8; i + 8 <= end; i += 8) memset(bad + i, 1, 8);
    } else if (action < 4) {
      UNPOISON(pool + start, end - start);
      memset(good + start, 1, end - start);
      for (size_t i = word; i < (end + 7) / 8 * 8 && i < size; i++) bad[i] = 0;
    } else {
      CHECK(peek(pool + start) == contents[start]);
      poke(pool + start, contents[start] = rand_r(&seed));
      for (size_t i = word; i < word + 8 && i < size; i++) bad[i] = 0;
    }
    for (size_t i = start > 24 ? start - 24 : 0; i < size && i < end + 24; i++) {
      if (i == start + 40 && end > i + 40) i = end - 40;
      if (good[i]) CHECK(pool[i] == contents[i]);
      if (good[i]) pool[i] = contents[i] = rand_r(&seed);
      if (bad[i] && i % 8 == 0) CHECK(__asan_address_is_poisoned(pool + i));
    }
  }
  UNPOISON(pool, size);
  CHECK(!__asan_region_is_poisoned(pool, size) && !memcmp(pool, contents, size));
  free(contents), free(good), free(bad);
}

static void *shuffle_everywhere(void *seed) {
  static __thread unsigned turn;
  unsigned char local[203], *mapping = (unsigned char *)map(3 << 12, MAP_PRIVATE);
  shuffle(local, sizeof local, (uintptr_t)seed);
  shuffle(mapping, 3 << 12, (uintptr_t)seed);
  for (size_t *size = (size_t[]){5, 16, 61, 9000, 70001, 0}; *size; size++) {
    unsigned char *block = malloc(*size);
    shuffle(block, *size, (uintptr_t)seed + turn++);
    CHECK(__asan_address_is_poisoned(block + (*size + 7) / 8 * 8));
    POISON(block + *size / 2, *size - *size / 2);
    free(block);
  }
  return NULL;
}

static void in_threads(void) {
  pthread_t threads[3];
  for (long i = 0; i < 3; i++) pthread_create(&threads[i], NULL, shuffle_everywhere, (void *)i);
  for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
}

static void item(char *pool, long offset) {
  POISON(pool, 100);
  UNPOISON(pool + 32, 13);
  load(pool + offset);
  UNPOISON(pool, 100);
}

// It returns with its pool still poisoned.
OPAQUE static void abandon(long offset) {
  char pool[20000];
  memset(hide(pool), 1, sizeof pool);
  POISON(pool + 40, sizeof pool - 40);
  CHECK(load(pool + offset) == 1);
}

// As zstd treats its workspace. Pages that the program does not use must stay untouched.
static void workspace(long offset) {
  const size_t size = 1 << 30;
  struct rusage before, after; // The peak starts at that of the process that has executed us.
  CHECK(getrusage(RUSAGE_SELF, &before) == 0);
  char *space = malloc(size);
  for (int turn = 0; turn < 100; turn++) {
    POISON(space, size);
    CHECK(__asan_address_is_poisoned(space + size / 4));
    UNPOISON(space + size / 2, 1000);
    CHECK(__asan_region_is_poisoned(space + size / 2, 2000) == space + size / 2 + 1000);
    CHECK(space[size / 2 + 999]++ == turn);
  }
  load(space + size / 2 + offset);
  CHECK(getrusage(RUSAGE_SELF, &after) == 0 && after.ru_maxrss - before.ru_maxrss < 100 << 10);
  free(space);
}

static void moved(void) {
  char *block = memset(malloc(100), 7, 100), *pages = memset(map(8192, MAP_PRIVATE), 7, 8192);
  char *shared = memset(map(4096, MAP_SHARED), 7, 4096), copy[40];
  POISON(block + 3, 97), POISON(pages, 8192), POISON(shared, 4096);
  copy_item(copy, block + 20);
  CHECK(copy[0] == 7 && copy[20] == 7 && copy[39] == 7);
  if (fork() == 0) UNPOISON(shared, 4096), UNPOISON(block, 100), _exit(block[90]);
  int status;
  CHECK(wait(&status) > 0 && WEXITSTATUS(status) == 7);
  UNPOISON(shared, 4096);
  block = realloc(block, 200);
  mprotect(pages, 4096, PROT_READ);
  POISON(pages, 4096), UNPOISON(pages, 4096);
  char *second = mremap(pages + 4096, 4096, 1 << 20, MREMAP_MAYMOVE);
  for (int i = 0; i < 100; i++) CHECK(block[i] + pages[i] + second[i] + shared[i] == 28);
  POISON(second, 1 << 20);
  munmap(second, 1 << 20);
  UNPOISON(second + 50000, 8);
  free(block);
}

// The only pointer to a block lies in a poisoned item.
OPAQUE static void hide_pointer(void) {
  static void *pool[8];
  pool[2] = malloc(77);
  POISON(hide(pool), sizeof pool);
}

int main(int argc, char **argv) {
  static unsigned char global[203];
  long number = argc > 2 ? atol(argv[2]) : 0;
  char local[100], text[64];
#define ON(name) if (!strcmp(argv[1], name))
  ON("shuffle") shuffle_everywhere((void *)number), shuffle(global, sizeof global, number);
  ON("threads") in_threads();
  ON("heap") item(malloc(100), number);
  ON("stack") item(local, number);
  ON("alloca") item(alloca(98 + argc), number);
  ON("global") item((char *)global, number);
  ON("mapping") item(map(100, MAP_PRIVATE), number);
  ON("tail") POISON(global + 201, 2), load(global + number);
  ON("copy") POISON(global + 32, 32), memcpy(hide(text), global, number);
  ON("abandon") abandon(0), sweep(), abandon(0), abandon(0), abandon(number);
  ON("workspace") workspace(number);
  ON("moved") moved();
  ON("hidden") hide_pointer(), sweep();
  return 0;
}
