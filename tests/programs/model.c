// model SEED STEPS [reuse]
// Allocates, resizes, frees and accesses at random, and compares the sanitizer with a model: a
// live block is addressable and holds its pattern; its margins and a freed block are off limits.
// With `reuse`, the quarantine is taken to be small, so freed blocks are forgotten.
#include "../cases/cases.h"
#include <malloc.h>
#include <sanitizer/asan_interface.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BLOCKS = 40, MARGIN = 16, EDGE = 200, REPORTED = 1 };

typedef struct {
  char *start;
  long size;
  unsigned pattern;
  bool live;
} Block;

static unsigned seed;
static long step;

#define EXPECT(condition, block, offset, width)                                                    \
  if (!(condition)) {                                                                              \
    fprintf(stderr, "step %ld, %s block of %ld, offset %ld, width %ld: not %s\n", step,            \
            (block)->live ? "live" : "freed", (block)->size, (long)(offset), (long)(width),        \
            #condition);                                                                           \
    _Exit(2);                                                                                      \
  }

static long below(long limit) { return rand_r(&seed) % limit; }
static long least(long a, long b) { return a < b ? a : b; }

// Half of all bytes look like the mark.
static char expected(const Block *block, long offset) {
  unsigned hash = (block->pattern + offset) * 2654435761u >> 16;
  return hash & 256 ? 0xF7 : hash;
}
static bool addressable(const Block *block, long offset) {
  return block->live && offset >= 0 && offset < block->size;
}
// Visits every offset near a block's ends, and a sample of those between.
static long next(const Block *block, long offset) {
  return offset < EDGE || offset >= block->size - EDGE ? offset + 1
                                                       : least(offset + 509, block->size - EDGE);
}

static void compare(const Block *block) {
  for (long at = -MARGIN; at < block->size + MARGIN; at = next(block, at)) {
    bool poisoned = __asan_address_is_poisoned(block->start + at);
    EXPECT(poisoned == !addressable(block, at), block, at, 1);
    if (!poisoned) EXPECT(block->start[at] == expected(block, at), block, at, 1);
  }
}

static long random_size(void) {
  static const long limits[] = {17, 17, 65, 65, 65, 300, 300, 5000};
  if (below(30) == 0) return (4096 << below(7)) + below(33) - 16;
  return below(limits[below(8)]);
}

static void allocate(Block *block) {
  Block old = *block;
  long size = random_size() + old.live, alignment = 16, way = below(3);
  *block = (Block){.size = size, .pattern = below(1 << 30), .live = true};
  if (old.live) {
    block->start = realloc(old.start, size);
    for (long at = 0; at < least(size, old.size); at++)
      EXPECT(block->start[at] == expected(&old, at), block, at, 1);
  } else if (way == 0) {
    block->start = calloc(size, 1);
    for (long at = 0; at < size; at++) EXPECT(hide(block->start)[at] == 0, block, at, 1);
  } else {
    block->start = way == 1 ? malloc(size) : memalign(alignment <<= below(10), size);
  }
  EXPECT((size_t)hide(block->start) % alignment == 0, block, 0, alignment);
  EXPECT(malloc_usable_size(block->start) == (size_t)size, block, 0, size);
  for (long at = 0; at < size; at++) block->start[at] = expected(block, at);
}

typedef char Vector16 __attribute__((vector_size(16), aligned(1)));
typedef char Vector32 __attribute__((vector_size(32), aligned(1)));
#define AGGREGATE(size)                                                                            \
  struct {                                                                                         \
    char bytes[size];                                                                              \
  }
#define COPIER(name, type)                                                                         \
  OPAQUE static void name(void *to, void *from, long width) {                                      \
    typedef type Type;                                                                             \
    *(Type *)to = *(Type *)from;                                                                   \
  }
COPIER(copy1, char)
COPIER(copy2, short)
COPIER(copy3, AGGREGATE(3))
COPIER(copy4, int)
COPIER(copy8, long)
COPIER(copy16, Vector16)
COPIER(copy24, AGGREGATE(24))
COPIER(copy32, Vector32)
COPIER(copy100, AGGREGATE(100))
OPAQUE static void copy_any(void *to, void *from, long width) { memcpy(to, from, width); }

static const struct {
  void (*copy)(void *, void *, long);
  long width;
} copiers[] = {{copy1, 1},   {copy2, 2},   {copy3, 3},   {copy4, 4},     {copy8, 8},
               {copy16, 16}, {copy24, 24}, {copy32, 32}, {copy100, 100}, {copy_any, 0}};

static void touch(const Block *block) {
  long which = below(sizeof copiers / sizeof *copiers), room = block->size + 2 * MARGIN;
  long width = copiers[which].width ?: 1 + below(least(room, EDGE));
  if (width > room) return;
  long inset = below(least(room - width + 1, below(4) ? 2 * MARGIN : room));
  long offset = (below(2) ? inset : room - width - inset) - MARGIN;
  char *at = block->start + offset, *first_bad = NULL, data[EDGE];
  for (long i = width; i--;) {
    data[i] = expected(block, offset + i);
    if (!addressable(block, offset + i)) first_bad = at + i;
  }
  EXPECT(__asan_region_is_poisoned(at, width) == first_bad, block, offset, width);

  bool writes = below(2);
  if (first_bad && below(4)) return; // forks are dear
  if (first_bad && fork()) {
    int status;
    wait(&status);
    EXPECT(WIFEXITED(status) && WEXITSTATUS(status) == REPORTED, block, offset, width);
    return;
  }
  if (first_bad) CHECK(freopen("/dev/null", "w", stderr));
  copiers[which].copy(writes ? at : data, writes ? data : at, width);
  if (first_bad) _Exit(0);
}

int main(int argc, char **argv) {
  static Block blocks[BLOCKS];
  seed = atoi(argv[1]);
  for (long steps = atol(argv[2]); step < steps; step++) {
    Block *block = &blocks[below(BLOCKS)];
    if (!block->start || below(2)) {
      allocate(block);
    } else if (block->live && below(2)) {
      free(block->start);
      block->live = false;
      if (argc > 3) block->start = NULL;
    }
    if (!block->start) continue;
    touch(block);
    compare(block);
  }
  return 0;
}
