#include "unit.h"

#include "base/window.h"
#include "common/options.h"

#include <errno.h>
#include <stdlib.h>

enum { KB = 1 << 10, MB = 1 << 20 };

/* Both sides of each step in the redzone's width, and of the step to large blocks. */
static const size_t sizes[] = {0,  1,   7,   8,    9,    15,    16,    17,    48,    49,    96,
                               97, 448, 449, 3968, 3969, 16128, 16129, 64512, 65535, 65536, 65537};

int use_up_nurseries(void) {
  const size_t block_sizes[] = {60 * KB, 1};
  for (size_t i = 0; i < COUNT_OF(block_sizes); i++) {
    struct request request = {.size = block_sizes[i], .family = FAMILY_MALLOC, .zeroed = true};
    while (range_has(window.area[AREA_SMALL], (uintptr_t)heap_allocate(&request))) continue;
  }
  for (size_t size = MB; size >= KB; size /= 2)
    while (window_take(AREA_LARGE, size, 1)) continue;
  return 0;
}

static void check_bounds(const char *block, size_t size) {
  struct block found;
  REQUIRE(heap_block_at(block, &found) && found.size == size);
  REQUIRE(!first_poison(block, size));
  for (int i = 0; i < 16; i++)
    REQUIRE(first_poison(block - 1 - i, 1) && first_poison(block + size + i, 1));
}

static void blocks_have_exact_bounds(void) {
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    char *block = allocate(sizes[i]);
    CU_ASSERT((uintptr_t)block % HEAP_ALIGNMENT == 0);
    memset(block, RETTOKEN_MARK, sizes[i]);
    check_bounds(block, sizes[i]);
    CU_ASSERT(release(block) == FREE_OK);
  }
}

static void blocks_are_aligned(void) {
  for (size_t alignment = 1; alignment <= MB; alignment *= 2) {
    for (size_t size = 0; size < 5000; size = 8 * size + 5) {
      char *block = heap_allocate(
          &(struct request){.size = size, .alignment = alignment, .family = FAMILY_MALLOC});
      REQUIRE(block && (uintptr_t)block % alignment == 0);
      check_bounds(block, size);
      REQUIRE(release(block) == FREE_OK);
    }
  }
}

static void new_blocks_are_filled_or_zeroed(void) {
  options.malloc_fill_byte = 'x';
  options.max_malloc_fill_size = 10;
  char *filled = allocate(100);
  CU_ASSERT(all_are(filled, 10, 'x') && all_are(filled + 10, 90, 0));
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    char *block =
        heap_allocate(&(struct request){.size = sizes[i], .family = FAMILY_MALLOC, .zeroed = true});
    REQUIRE(block && all_are(block, sizes[i], 0));
  }
}

static void impossible_requests_fail_and_keep_errno(void) {
  errno = EDOM;
  CU_ASSERT(!heap_allocate(&(struct request){.size = SIZE_MAX, .family = FAMILY_MALLOC}));
  CU_ASSERT(!heap_allocate(&(struct request){.alignment = 1UL << 63, .family = FAMILY_MALLOC}));
  CU_ASSERT(errno == EDOM);
}

static void freed_blocks_are_poisoned_and_remembered(void) {
  char *block =
      heap_allocate(&(struct request){.size = 21, .family = FAMILY_MALLOC, .stack_id = 5});
  REQUIRE(heap_free(block, &(struct claim){.family = FAMILY_MALLOC, .stack_id = 6}) == FREE_OK);
  for (int i = 0; i < 21; i++) CU_ASSERT(first_poison(block + i, 1) == block + i);
  struct block found;
  REQUIRE(heap_block_at(block, &found));
  CU_ASSERT(found.family == FAMILY_FREED && found.allocated_by == 5 && found.freed_by == 6);
}

static void free_refuses_what_is_no_block(void) {
  _Alignas(16) char local[32] = "";
  char *block = allocate(64);
  CU_ASSERT(release(local + 16) == FREE_NOT_A_BLOCK && release((void *)16) == FREE_NOT_A_BLOCK);
  CU_ASSERT(release(block + 1) == FREE_NOT_A_BLOCK);
  CU_ASSERT(release(block + 16) == FREE_NOT_A_BLOCK);
  memcpy(block, block - 16, 16);
  CU_ASSERT(release(block + 16) != FREE_OK);
  CU_ASSERT(release(block) == FREE_OK);
}

static void free_refuses_a_second_time(void) {
  for (size_t i = 0; i < COUNT_OF(sizes); i++) {
    char *block = allocate(sizes[i]);
    CU_ASSERT(release(block) == FREE_OK);
    CU_ASSERT(release(block) == FREE_TWICE);
  }
}

static enum free_error delete_as(enum family family, size_t size, size_t alignment) {
  void *block = heap_allocate(&(struct request){.size = 40, .alignment = 64, .family = FAMILY_NEW});
  return heap_free(block, &(struct claim){.family = family, .size = size, .alignment = alignment});
}

static void free_checks_the_family_and_type(void) {
  CU_ASSERT(delete_as(FAMILY_NEW, 40, 64) == FREE_OK);
  CU_ASSERT(delete_as(FAMILY_NEW, SIZE_UNKNOWN, 64) == FREE_OK);
  CU_ASSERT(delete_as(FAMILY_MALLOC, 40, 64) == FREE_WRONG_FAMILY);
  CU_ASSERT(delete_as(FAMILY_NEW_ARRAY, 40, 64) == FREE_WRONG_FAMILY);
  CU_ASSERT(delete_as(FAMILY_NEW, 41, 64) == FREE_WRONG_TYPE);
  CU_ASSERT(delete_as(FAMILY_NEW, 40, 0) == FREE_WRONG_TYPE);
  options.alloc_dealloc_mismatch = options.new_delete_type_mismatch = 0;
  CU_ASSERT(delete_as(FAMILY_MALLOC, 40, 64) == FREE_OK && delete_as(FAMILY_NEW, 41, 0) == FREE_OK);
}

static void free_finds_damaged_redzones(void) {
  const int offsets[] = {-1, 61, 63, 64, 72, 79};
  char *block = allocate(61);
  for (size_t i = 0; i < COUNT_OF(offsets); i++) {
    block[offsets[i]] ^= 0x40;
    CU_ASSERT(release(block) == FREE_REDZONE_DAMAGED);
    CU_ASSERT(labs((char *)heap_damage(block) - (block + offsets[i])) < 8);
    block[offsets[i]] ^= 0x40;
  }
  CU_ASSERT(release(block) == FREE_OK);
}

static void addresses_lead_to_their_block(void) {
  for (size_t size = 10; size <= MB; size *= 10) {
    uintptr_t block = (uintptr_t)allocate(size);
    const uintptr_t addresses[] = {block - 1, block, block + size - 1, block + size};
    struct block found;
    for (size_t i = 0; i < COUNT_OF(addresses); i++)
      CU_ASSERT(heap_block_near(addresses[i], &found) && found.start == block);
  }
}

static void freed_large_blocks_are_protected_by_the_page(void) {
  uintptr_t block = (uintptr_t)allocate(MB);
  CU_ASSERT(heap_covers(block, MB) && !heap_covers(block, MB + 1) && !heap_covers(block - 1, 2));
  CU_ASSERT(!heap_protects(block + MB / 2));
  REQUIRE(release((void *)block) == FREE_OK);
  CU_ASSERT(!heap_covers(block, 1));
  CU_ASSERT(heap_protects(block + MB / 2) && !sys_readable(block + MB / 2));
  CU_ASSERT(heap_protects(block) || poison_find(block, 1));
  CU_ASSERT(heap_protects(block + MB - 1) || poison_find(block + MB - 1, 1));
}

const CU_TestInfo heap_tests[] = {
    TEST(blocks_have_exact_bounds),
    TEST(blocks_are_aligned),
    TEST(new_blocks_are_filled_or_zeroed),
    TEST(impossible_requests_fail_and_keep_errno),
    TEST(freed_blocks_are_poisoned_and_remembered),
    TEST(free_refuses_what_is_no_block),
    TEST(free_refuses_a_second_time),
    TEST(free_checks_the_family_and_type),
    TEST(free_finds_damaged_redzones),
    TEST(addresses_lead_to_their_block),
    TEST(freed_large_blocks_are_protected_by_the_page),
    CU_TEST_INFO_NULL,
};

static bool is_quarantined(const char *block) {
  struct block found;
  return heap_block_at(block, &found) && found.family == FAMILY_FREED;
}

/* Frees 3 MB through a quarantine of 1 MB. */
static void check_quarantine(size_t size) {
  static char *blocks[3 * KB];
  size_t count = 3 * MB / size;
  REQUIRE(count <= COUNT_OF(blocks));
  options.quarantine_size_mb = 1;
  for (size_t i = 0; i < count; i++) blocks[i] = memset(allocate(size), 'x', size);
  for (size_t i = 0; i < count; i++) REQUIRE(release(blocks[i]) == FREE_OK);

  /* Other tests have left free memory too. */
  size_t reused = 0, latest = 0;
  for (size_t i = 0; i < 32 * count && reused * size < MB; i++) {
    char *block =
        heap_allocate(&(struct request){.size = size, .family = FAMILY_MALLOC, .zeroed = true});
    REQUIRE(block && all_are(block, size, 0) && !first_poison(block, size));
    for (size_t j = 0; j < count; j++) {
      if ((size_t)labs(block - blocks[j]) > size / 2) continue;
      reused++;
      latest = greater(latest, j);
    }
  }
  CU_ASSERT(reused * size >= MB && (count - latest) * size >= MB / 2);
  for (size_t i = count - MB / 2 / size; i < count; i++) REQUIRE(is_quarantined(blocks[i]));
}

static void small_blocks_leave_oldest_first_and_scrubbed(void) { check_quarantine(2 * KB); }
static void large_blocks_leave_oldest_first_and_scrubbed(void) { check_quarantine(128 * KB); }

static void an_oversized_block_is_still_held(void) {
  options.quarantine_size_mb = 1;
  char *block = allocate(4 * MB);
  CU_ASSERT(release(block) == FREE_OK && is_quarantined(block));
}

static void size_zero_holds_nothing(void) {
  options.quarantine_size_mb = 0;
  for (size_t size = 100; size <= MB; size *= 100) {
    char *block = allocate(size);
    REQUIRE(release(block) == FREE_OK && release(block = allocate(size)) == FREE_OK);
    CU_ASSERT((size_t)labs(allocate(size) - block) < size);
  }
}

const CU_TestInfo quarantine_tests[] = {
    TEST(small_blocks_leave_oldest_first_and_scrubbed),
    TEST(large_blocks_leave_oldest_first_and_scrubbed),
    TEST(an_oversized_block_is_still_held),
    TEST(size_zero_holds_nothing),
    CU_TEST_INFO_NULL,
};
