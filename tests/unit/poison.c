#include "unit.h"

#include "arch/x86_64/cpu.h"

#include <sys/mman.h>

/* Two zeroed pages, and an inaccessible one after them. */
static uintptr_t fresh_pages(void) {
  static char *pages;
  if (!pages) {
    REQUIRE((pages = sys_map(3 * PAGE_BYTES, false)));
    REQUIRE(mprotect(pages + 2 * PAGE_BYTES, PAGE_BYTES, PROT_NONE) == 0);
  }
  return (uintptr_t)memset(pages, 0, 2 * PAGE_BYTES);
}

static void tokens_carry_their_kind(void) {
  uintptr_t word = fresh_pages() + 8;
  for (unsigned kind = RETTOKEN_STACK; kind <= RETTOKEN_FREED; kind++) {
    poison_fill(word, word + 8, kind);
    CU_ASSERT(marked(word) && token_is(word, kind) && !token_is(word, kind + 1));
    CU_ASSERT(poison_find(word - 8, 24) == word && poison_find(word + 3, 1) == word + 3);
    CU_ASSERT(!poison_find(word - 8, 8) && !poison_find(word + 8, 8) && !poison_find(word, 0));
  }
}

static void objects_end_at_their_last_byte(void) {
  for (size_t size = 1; size <= 24; size++) {
    uintptr_t start = fresh_pages(), end = start + size;
    memset((void *)start, RETTOKEN_MARK, size);
    poison_after(end, start + 64, RETTOKEN_GLOBAL);
    CU_ASSERT(!poison_find(start, size) && poison_find(start, size + 1) == end);
    for (uintptr_t byte = end; byte < start + 64; byte++) REQUIRE(poison_find(byte, 1) == byte);
    CU_ASSERT(token_behind(end) == align_up(end, 8));
    CU_ASSERT(boundary_of(tag_at(token_behind(end))) == size % 8);
  }
}

static void lite_objects_end_at_their_last_word(void) {
  uintptr_t start = fresh_pages();
  poison_exact = false;
  poison_after(start + 13, start + 32, RETTOKEN_HEAP);
  CU_ASSERT(poison_find(start, 32) == start + 16);
}

static void padding_is_found_at_a_page_end(void) {
  for (size_t padding = 1; padding < 8; padding++) {
    uintptr_t edge = fresh_pages() + PAGE_BYTES, end = edge - padding;
    poison_after(end, edge + 16, RETTOKEN_HEAP);
    CU_ASSERT(!poison_find(end - 20, 20) && poison_find(end - 20, 21) == end);
  }
}

static void marks_before_a_missing_page_are_data(void) {
  uintptr_t start = fresh_pages(), end = start + 2 * PAGE_BYTES;
  CU_ASSERT(!poison_find(start, end - start));
  memset((void *)(end - 64), RETTOKEN_MARK, 64);
  for (size_t size = 1; size <= 160; size++) REQUIRE(!poison_find(end - size, size));
}

static void a_search_stops_at_poison_before_a_missing_page(void) {
  uintptr_t start = fresh_pages(), last = start + 2 * PAGE_BYTES - 8;
  poison_fill(last, last + 8, RETTOKEN_HEAP);
  for (size_t before = 0; before <= 512; before += 8)
    REQUIRE(poison_find(last - before, PAGE_BYTES) == last);
}

static void a_copied_token_is_data(void) {
  uintptr_t start = fresh_pages(), middle = start + PAGE_BYTES;
  for (unsigned tag = 0; tag < RETTOKEN_TAGS; tag++) {
    for (uintptr_t word = middle - 64; word <= middle + 64; word += 8)
      *word_at(word) = word == middle ? 0 : token_for(middle, tag);
    REQUIRE(!poison_find(start, 2 * PAGE_BYTES));
  }
}

static void clearing_spares_data_and_other_kinds(void) {
  uintptr_t start = fresh_pages();
  poison_fill(start, start + 32, RETTOKEN_SCOPE);
  poison_fill(start + 8, start + 16, RETTOKEN_HEAP);
  uint64_t copy = *word_at(start + 16) = *word_at(start);
  poison_clear(start, start + 24, RETTOKEN_STACK, RETTOKEN_ALLOCA_TOP);
  CU_ASSERT(*word_at(start) == 0 && token_is(start + 8, RETTOKEN_HEAP));
  CU_ASSERT(*word_at(start + 16) == copy && token_is(start + 24, RETTOKEN_SCOPE));
}

static void damage_is_located(void) {
  uintptr_t start = fresh_pages(), end = start + 56;
  for (uintptr_t byte = start; byte < end; byte++) {
    poison_fill(start, end, RETTOKEN_HEAP);
    REQUIRE(!poison_first_damaged(start, end, RETTOKEN_HEAP));
    *(char *)byte ^= 1;
    REQUIRE(poison_first_damaged(start, end, RETTOKEN_HEAP) == align_down(byte, 8));
  }
}

static void the_quick_test_misses_no_redzone(void) {
  uintptr_t start = fresh_pages(), zone = start + 128, end = zone + RETTOKEN_PROBE_STRIDE;
  poison_fill(zone, end, RETTOKEN_HEAP);
  CU_ASSERT(poison_plainly_absent((void *)(zone - 64), 64));
  for (uintptr_t from = zone - 80; from < end; from++)
    for (uintptr_t last = greater(from, zone); last < from + 80; last++)
      REQUIRE(!poison_plainly_absent((void *)from, last + 1 - from));
}

/* Holds the vector loops to the definition, at every alignment and length. */
static void check_vector_loops(void) {
  uintptr_t page = fresh_pages();
  for (uintptr_t start = page + 8; start <= page + 128; start += 8) {
    for (uintptr_t end = start; end < start + 400; end += 8) {
      memset((void *)page, 0, 640);
      poison_fill(start, end, RETTOKEN_USER);
      for (uintptr_t word = start; word < end; word += 8)
        REQUIRE(tag_at(word) == tag_of(RETTOKEN_USER, 0));
      REQUIRE(!*word_at(start - 8) && !*word_at(end));

      for (uintptr_t word = start; word < end; word += 8) *word_at(word) = 0x00F7F7F7F7F7F7F7;
      *word_at(start - 8) = *word_at(end + 8) = (uint64_t)RETTOKEN_MARK << 56;
      REQUIRE(poison_next_mark(start, end) == end);
      REQUIRE(poison_next_mark(start, page + PAGE_BYTES) == end + 8);
    }
  }
}

static void sse2_and_avx2_agree(void) {
  if (cpu_has_avx2) check_vector_loops();
  cpu_has_avx2 = false;
  check_vector_loops();
}

const CU_TestInfo poison_tests[] = {
    TEST(tokens_carry_their_kind),
    TEST(objects_end_at_their_last_byte),
    TEST(lite_objects_end_at_their_last_word),
    TEST(padding_is_found_at_a_page_end),
    TEST(marks_before_a_missing_page_are_data),
    TEST(a_search_stops_at_poison_before_a_missing_page),
    TEST(a_copied_token_is_data),
    TEST(clearing_spares_data_and_other_kinds),
    TEST(damage_is_located),
    TEST(the_quick_test_misses_no_redzone),
    TEST(sse2_and_avx2_agree),
    CU_TEST_INFO_NULL,
};
