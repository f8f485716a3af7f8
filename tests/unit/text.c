#include "unit.h"

#include "common/text.h"

#include <limits.h>
#include <stdio.h>

#define ASSERT_LIKE_PRINTF(...)                                                                    \
  do {                                                                                             \
    char ours[128], libc[128];                                                                     \
    struct text text = text_on(ours, sizeof ours);                                                 \
    text_add(&text, __VA_ARGS__);                                                                  \
    CU_ASSERT(snprintf(libc, sizeof libc, __VA_ARGS__) == (int)text.length);                       \
    CU_ASSERT_STRING_EQUAL(ours, libc);                                                            \
  } while (0)

static void formats_strings(void) {
  ASSERT_LIKE_PRINTF("%c, %s%s 100%%", 'a', "bc", "");
  ASSERT_LIKE_PRINTF("%.*s|%.*s|%.*s|%.*s", 2, "abc", 9, "abc", 0, "abc", -1, "abc");
}

static void formats_extreme_numbers(void) {
  ASSERT_LIKE_PRINTF("%d %d %d %u %x", 0, INT_MIN, INT_MAX, UINT_MAX, UINT_MAX);
  ASSERT_LIKE_PRINTF("%ld %lu %zu %lx", LONG_MIN, ULONG_MAX, SIZE_MAX, ULONG_MAX);
}

static void pads_numbers(void) {
  ASSERT_LIKE_PRINTF("%4d|%04u|%012lx|%2d", 7, 7U, 0xabcUL, 12345);
  ASSERT_LIKE_PRINTF("%5d|%05d|%2d", -12, -12, -12);
}

static void drops_the_excess(void) {
  for (size_t capacity = 1; capacity <= 8; capacity++) {
    char buffer[] = "#########";
    struct text text = text_on(buffer, capacity);
    text_add(&text, "a%s", "bc");
    text_add(&text, "%d", 1234);
    CU_ASSERT(text.length == capacity - 1 && memcmp(buffer, "abc1234", text.length) == 0);
    CU_ASSERT(buffer[text.length] == 0 && buffer[capacity] == '#');
  }
}

const CU_TestInfo text_tests[] = {
    TEST(formats_strings), TEST(formats_extreme_numbers),
    TEST(pads_numbers),    TEST(drops_the_excess),
    CU_TEST_INFO_NULL,
};
