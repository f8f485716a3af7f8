/* Uses one big block. The input is "ACTION BYTES". It is a harness, or with -DPROGRAM a program
 * that reads a file. What it finds wrong with the block it prints, and exits with 1. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define PAGE 4096L
#define MB (1L << 20)
#define OPAQUE __attribute__((noipa))

#define EXPECT(condition)                                                                          \
  if (!(condition)) exit(puts(#condition) ? 1 : 2)

OPAQUE static char *unknown(void *block) { return block; }
OPAQUE static void clear(char *block, long size) { memset(block, 0, size); }

/* Both ends of the block, those of its whole pages, and one place between. */
static long place(int number, long size) {
  const long places[] = {0, 1900, 2000, 5000, size / 2, size - PAGE - 1, size - 900, size - 1};
  return places[number];
}
enum { PLACES = 8 };

static char *marked(char *block, long size) {
  for (int i = 0; i < PLACES; i++) block[place(i, size)] = (char)(i + 1);
  return block;
}

static void resize(char *block, long size, long new_size) {
  if (new_size < size) block[new_size - 1] = 'e';
  char *moved = unknown(realloc(marked(block, size), new_size));
  for (int i = 0; i < PLACES; i++)
    if (place(i, size) < new_size) EXPECT(moved[place(i, size)] == i + 1);
  EXPECT(new_size >= size || moved[new_size - 1] == 'e');
  EXPECT(moved[size / 4] == 0);
  free(marked(moved, new_size));
}

static void use_properly(long size) {
  char *block = marked(unknown(malloc(size)), size);
  for (int turn = 0; turn < 1 + (size < 16 * MB); turn++) {
    clear(marked(block, size) + 1, size - 2);
    EXPECT(block[0] == 1 && block[size - 1] == PLACES);
    for (int i = 1; i < PLACES - 1; i++) EXPECT(block[place(i, size)] == 0);
  }
  free(block);
  const long changes[] = {0, 8, -8, 3 * PAGE + 5, -3 * PAGE - 5, size / 3, -size / 3};
  for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
    resize(unknown(calloc(1, size)), size, size + changes[i]);
  resize(unknown(aligned_alloc(PAGE, 9 * MB)), 9 * MB, 10 * MB);
}

/* Advice splits a block's mapping, and the kernel then refuses to move it. */
static void resize_split(long size, long new_size) {
  char *block = unknown(calloc(1, size));
  EXPECT(madvise((void *)((uintptr_t)(block + size / 3) & -PAGE), PAGE, MADV_RANDOM) == 0);
  resize(block, size, new_size);
}

static char *first_churned;

static void churn(long size) {
  for (int i = 0; i < 100; i++) {
    char *block = unknown(malloc(size));
    block[0] = block[size - 1] = 1;
    if (!first_churned) first_churned = block + size / 2;
    free(unknown(block));
  }
}

/* Finds a new block clean, and leaves some of its pages dirty. */
static void soil(long size) {
  char *block = unknown(calloc(1, size));
  EXPECT(block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
  for (long at = size % 777; at < size; at += at < size / 2 ? 1000 : 9 * PAGE) block[at] = 1;
  free(unknown(block));
}

static long peak_mb(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

static char *early;
__attribute__((constructor)) static void allocate_early(void) { early = calloc(1, 20 * MB); }

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t length) {
  char input[64] = "", action[16] = "";
  long size = 0, peak = peak_mb();
  memcpy(input, data, length < sizeof input ? length : sizeof input - 1);
  sscanf(input, "%15s %ld", action, &size);
  char *block = unknown(malloc(size));
  if (!strcmp(action, "refused")) EXPECT(!block);
  if (!strcmp(action, "proper")) use_properly(size);
  if (!strcmp(action, "split")) resize_split(size, 2 * size), resize_split(size, size / 2 + MB);
  if (!strcmp(action, "early")) {
    EXPECT(early[0] == 0 && early[10 * MB] == 0);
    resize(early, 20 * MB, size);
  }
  if (!strcmp(action, "many")) churn(size);
  if (!strcmp(action, "stale")) return *first_churned;
  if (!strcmp(action, "soil")) soil(size);
  if (!strcmp(action, "peak")) dprintf(STDOUT_FILENO, "%ld\n", peak);
  if (!strcmp(action, "over")) block[size] = 1;
  if (!strcmp(action, "under")) block[-1] = 1;
  if (!strcmp(action, "far")) block[size + MB / 2] = 1;
  if (!strcmp(action, "clear-over")) clear(block, size + 1);
  if (!strcmp(action, "inside")) free(block + 4 * MB);
  if (!strcmp(action, "moved")) {
    EXPECT(unknown(realloc(unknown(block), size + MB)));
    return block[size / 2];
  }
  if (!strcmp(action, "leak")) return 0;
  free(unknown(block));
  if (!strcmp(action, "twice")) free(unknown(block));
  if (!strcmp(action, "first")) block[0] = 1;
  if (!strcmp(action, "middle")) block[size / 2] = 1;
  if (!strcmp(action, "last")) block[size - 1] = 1;
  if (!strcmp(action, "clear-freed")) clear(block, size);
  EXPECT(peak_mb() - peak < 40);
  return 0;
}

#ifdef PROGRAM
int main(int argc, char **argv) {
  uint8_t input[64];
  long length = argc == 2 ? read(open(argv[1], O_RDONLY), input, sizeof input) : -1;
  return length < 0 ? 2 : LLVMFuzzerTestOneInput(input, length);
}
#endif
