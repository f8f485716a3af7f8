/* Random allocations, writes, frees and searches, against a record of every byte. */
#include "unit.h"

#include "arch/x86_64/cpu.h"
#include "common/options.h"

enum { BLOCKS = 32, STEPS = 3000, MARGIN = 16, LARGEST = 3000 };

/* `poisoned` starts MARGIN bytes before the block. */
static struct model {
  char *block;
  size_t size;
  char contents[LARGEST];
  bool poisoned[MARGIN + LARGEST + MARGIN];
} models[BLOCKS];

static uint64_t state;

static size_t below(size_t limit) {
  state = state * 6364136223846793005 + 1442695040888963407;
  return (state >> 33) % limit;
}

static void search(const struct model *model) {
  size_t extent = MARGIN + model->size + MARGIN, from = below(extent);
  size_t size = below(extent - from + 1);
  const char *base = model->block - MARGIN;
  const bool *expected = memchr(model->poisoned + from, true, size);
  REQUIRE(first_poison(base + from, size) ==
          (expected ? base + (expected - model->poisoned) : NULL));
}

static void create(struct model *model) {
  model->size = below(below(4) ? 100 : LARGEST);
  struct request request = {.size = model->size,
                            .alignment = below(4) ? 0 : 16 << below(9),
                            .family = FAMILY_MALLOC,
                            .zeroed = below(2)};
  REQUIRE((model->block = heap_allocate(&request)));
  memset(model->contents, request.zeroed ? 0 : (int)options.malloc_fill_byte, model->size);
  memset(model->poisoned, true, sizeof model->poisoned);
  memset(model->poisoned + MARGIN, false, model->size);
}

/* Writes what most resembles poison: marks, or a copy of the block's own header. */
static void scribble(struct model *model) {
  size_t from = below(model->size + 1), size = below(model->size - from + 1);
  if (below(2))
    memset(model->block + from, RETTOKEN_MARK, size);
  else
    memcpy(model->block + from, model->block - MARGIN, size = lesser(size, MARGIN));
  memcpy(model->contents + from, model->block + from, size);
}

static void destroy(struct model *model) {
  REQUIRE(memcmp(model->block, model->contents, model->size) == 0);
  REQUIRE(release(model->block) == FREE_OK);
  memset(model->poisoned, true, sizeof model->poisoned);
  if (options.quarantine_size_mb) search(model);
  model->block = NULL;
}

static void run(uint64_t seed, unsigned quarantine_size_mb) {
  bool has_avx2 = cpu_has_avx2;
  state = seed;
  options.quarantine_size_mb = quarantine_size_mb;
  memset(models, 0, sizeof models);
  for (int step = 0; step < STEPS; step++) {
    struct model *model = &models[below(BLOCKS)];
    cpu_has_avx2 = below(2) && has_avx2;
    if (!model->block)
      create(model);
    else if (below(2))
      scribble(model);
    else
      destroy(model);
    for (int i = 0; model->block && i < 4; i++) search(model);
  }
  for (int i = 0; i < BLOCKS; i++)
    if (models[i].block) destroy(&models[i]);
}

static void agrees_with_a_quarantine(void) { run(1, 1); }
static void agrees_without_a_quarantine(void) { run(2, 0); }

const CU_TestInfo model_tests[] = {
    TEST(agrees_with_a_quarantine),
    TEST(agrees_without_a_quarantine),
    CU_TEST_INFO_NULL,
};
