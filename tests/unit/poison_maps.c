/* The shadow and the tree, against an array with the kind of each byte. */
#include "unit.h"

#include "poison/shadow.h"

#include <stdlib.h>

enum { BYTES = 2048, STEPS = 20000 };

/* A map does not touch what it speaks of. This range crosses from one chunk of shadow to the next.
 */
static const uintptr_t base = ((uintptr_t)3 << 40) - BYTES / 2;

/* `grain` is what poison must end at, and good bytes start at. */
static void compare_with_model(const struct poison_map *map, size_t grain) {
  static const uint8_t kinds[] = {RETTOKEN_HEAP, RETTOKEN_FREED, RETTOKEN_USER};
  uint8_t model[BYTES];
  memset(model, POISON_NONE, sizeof model);
  unsigned seed = 1;
  for (int step = 0; step < STEPS; step++) {
    size_t start = rand_r(&seed) % (BYTES - 256), end = start + rand_r(&seed) % 200;
    if (step % 2) {
      end = align_up(end, grain);
      uint8_t kind = kinds[rand_r(&seed) % COUNT_OF(kinds)];
      map->set(base + start, base + end, kind);
      memset(model + start, kind, end - start);
    } else {
      start = align_down(start, grain);
      map->clear(base + start, base + end);
      memset(model + start, POISON_NONE, end - start);
    }
    size_t from = rand_r(&seed) % (BYTES - 256), size = rand_r(&seed) % 200, first = from;
    while (first < from + size && model[first] == POISON_NONE) first++;
    unsigned kind = POISON_NONE;
    uintptr_t found = map->find(base + from, size, &kind);
    REQUIRE(found == (first < from + size ? base + first : 0));
    REQUIRE(!found || grain > 1 || kind == model[first]);
  }
  unsigned kind;
  map->clear(base, base + BYTES);
  CU_ASSERT(!map->find(base, BYTES, &kind));
}

static void the_tree_is_exact(void) { compare_with_model(&tree_map, 1); }

static void the_shadow_is_exact_at_the_ends_of_objects(void) {
  shadow_start();
  compare_with_model(&shadow_map, 8);
}

static void a_description_is_read(void) {
  struct stack_variable variable;
  const char *cursor = "32 13 9 buffer:35 64 4 9 <unknown>";
  REQUIRE(shadow_next_variable(&cursor, &variable));
  CU_ASSERT(variable.offset == 32 && variable.size == 13 && variable.line == 35);
  CU_ASSERT(variable.name_length == 6 && memcmp(variable.name, "buffer", 6) == 0);
  REQUIRE(shadow_next_variable(&cursor, &variable));
  CU_ASSERT(variable.offset == 64 && variable.name_length == 9 && variable.line == 0);
  CU_ASSERT(!shadow_next_variable(&cursor, &variable));
}

const CU_TestInfo poison_map_tests[] = {
    TEST(the_tree_is_exact),
    TEST(the_shadow_is_exact_at_the_ends_of_objects),
    TEST(a_description_is_read),
    CU_TEST_INFO_NULL,
};
