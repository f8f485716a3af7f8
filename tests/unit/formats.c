#include "unit.h"

#include "common/options.h"
#include "intercept/check.h"
#include "intercept/libc/printf_format.h"
#include "intercept/libc/scanf_format.h"

static enum verdict { CLEAN, BAD_READ, BAD_WRITE } verdict;

/* In place of the runtime's, which would report and exit. */
void check_range(const void *start, size_t size, bool write) {
  if (first_poison(start, size)) verdict = write ? BAD_WRITE : BAD_READ;
}

#define DEFINE_JUDGE(name, character, check)                                                       \
  static enum verdict name(const character *format, ...) {                                         \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    verdict = CLEAN;                                                                               \
    check(format, arguments);                                                                      \
    va_end(arguments);                                                                             \
    return verdict;                                                                                \
  }
DEFINE_JUDGE(judge, char, check_printf)
DEFINE_JUDGE(judge_wide, wchar_t, check_wprintf)

/* A block of four bytes with no terminator. */
static void *four(void) { return memset(allocate(4), 'a', 4); }

static void strings_must_be_terminated(void) {
  CU_ASSERT(judge("%s %s %p", "good", NULL, four()) == CLEAN);
  CU_ASSERT(judge("%-8s", four()) == BAD_READ);
  /* The format ends in the padding, since the random bytes of a token could spell %n. */
  char *format = four();
  format[5] = 0;
  CU_ASSERT(judge(format) == BAD_READ);
  CU_ASSERT(judge_wide(L"%s", four()) == BAD_READ);
  options.check_printf = 0;
  CU_ASSERT(judge("%s", four()) == CLEAN);
}

static void a_precision_bounds_the_read(void) {
  CU_ASSERT(judge("%.4s %.s %.*s", four(), four(), 4, four()) == CLEAN);
  CU_ASSERT(judge("%.5s", four()) == BAD_READ && judge("%*.*s", 1, 5, four()) == BAD_READ);
  CU_ASSERT(judge("%.*s", -1, four()) == BAD_READ);
  wchar_t *wide = memcpy(allocate(2 * WIDE), L"ab", 2 * WIDE);
  CU_ASSERT(judge("%.2ls", wide) == CLEAN && judge("%.3ls", wide) == BAD_READ);
  CU_ASSERT(judge_wide(L"%.2ls", wide) == CLEAN && judge_wide(L"%.3S", wide) == BAD_READ);
}

static void counts_are_writes(void) {
  CU_ASSERT(judge("%hhn%hn%n", allocate(1), allocate(2), four()) == CLEAN);
  CU_ASSERT(judge("%ln", four()) == BAD_WRITE && judge("%hn", allocate(1)) == BAD_WRITE);
}

static void other_arguments_are_stepped_over(void) {
  const char *format = "%% %m %d %lld %c %#zx %+g %*d %Lf %s";
  CU_ASSERT(judge(format, 1, 2LL, 'c', 4UL, 5.0, 6, 7, 8.0L, "good") == CLEAN);
  CU_ASSERT(judge(format, 1, 2LL, 'c', 4UL, 5.0, 6, 7, 8.0L, four()) == BAD_READ);
}

static void positions_are_followed(void) {
  CU_ASSERT(judge("%3$.*2$s %1$f", 1.0, 4, four()) == CLEAN);
  CU_ASSERT(judge("%3$.*2$s %1$f", 1.0, 5, four()) == BAD_READ);
}

static void checking_ends_where_the_format_is_unclear(void) {
  const char *unclear[] = {"%Y %s", "%", "%.", "%2$s", "%1$s %1$f", "%1$s %s", "%9999999999s"};
  for (size_t i = 0; i < COUNT_OF(unclear); i++)
    CU_ASSERT(judge(unclear[i], four(), four()) == CLEAN);
}

const CU_TestInfo printf_tests[] = {
    TEST(strings_must_be_terminated),
    TEST(a_precision_bounds_the_read),
    TEST(counts_are_writes),
    TEST(other_arguments_are_stepped_over),
    TEST(positions_are_followed),
    TEST(checking_ends_where_the_format_is_unclear),
    CU_TEST_INFO_NULL,
};

static struct store store;

/* Returns how many stores there are, and leaves the last in `store`. */
static int count_stores(const void *format, size_t unit, enum dialect dialect) {
  struct cursor cursor = {format, unit};
  int count = 0;
  for (struct store next; scanf_next_store(&cursor, dialect, &next); count++) store = next;
  return count;
}

static bool stores(const char *format, enum store_kind kind, size_t unit, size_t width) {
  return count_stores(format, NARROW, DIALECT_C99) == 1 && store.kind == kind &&
         store.unit == unit && store.width == width;
}

static void values_have_their_types_size(void) {
  static const struct {
    const char *format;
    size_t size;
  } rows[] = {{"%hhd", 1}, {"%hu", 2}, {"%i", 4},  {"%lx", 8},  {"%zo", 8}, {"%Ld", 8},
              {"%p", 8},   {"%f", 4},  {"%lg", 8}, {"%Le", 16}, {"%ms", 8}, {"%ml[a]", 8}};
  for (size_t i = 0; i < COUNT_OF(rows); i++)
    CU_ASSERT(stores(rows[i].format, STORE_VALUE, rows[i].size, UNBOUNDED));
  CU_ASSERT(stores("%hn", STORE_COUNT, 2, UNBOUNDED));
}

static void text_has_a_width(void) {
  CU_ASSERT(stores("%c", STORE_CHARACTERS, NARROW, 1) && stores("%3lc", STORE_CHARACTERS, WIDE, 3));
  CU_ASSERT(stores("%s", STORE_STRING, NARROW, UNBOUNDED));
  CU_ASSERT(stores("%9999999999S", STORE_STRING, WIDE, UNBOUNDED));
  REQUIRE(stores("%2$15s", STORE_STRING, NARROW, 15));
  CU_ASSERT(store.position == 2 && *store.width_start == '1' && *store.width_end == 's');
  CU_ASSERT(count_stores(L"%d \u0125 %7s", WIDE, DIALECT_C99) == 2 && store.width == 7);
}

static void sets_and_suppressed_conversions_are_passed(void) {
  CU_ASSERT(stores("%4[]%d]", STORE_STRING, NARROW, 4));
  CU_ASSERT(stores("%4[^]%d]", STORE_STRING, NARROW, 4));
  CU_ASSERT(stores("%%d %*s %*[%d] %2hd", STORE_VALUE, 2, 2));
}

static void dialects_differ(void) {
  CU_ASSERT(count_stores("%as", NARROW, DIALECT_GNU) == 1 && store.unit == sizeof(char *));
  CU_ASSERT(count_stores("%as", NARROW, DIALECT_C99) == 1 && store.unit == sizeof(float));
  CU_ASSERT(count_stores("%b", NARROW, DIALECT_C99) == 0);
  CU_ASSERT(count_stores("%b", NARROW, DIALECT_C23) == 1);
}

static void parsing_ends_where_the_format_is_unclear(void) {
  const char *unclear[] = {"%", "%l", "%[a", "%[]", "%Y %d", "%mhs", "%9999999999$d"};
  for (size_t i = 0; i < COUNT_OF(unclear); i++)
    CU_ASSERT(count_stores(unclear[i], NARROW, DIALECT_C99) == 0);
}

const CU_TestInfo scanf_tests[] = {
    TEST(values_have_their_types_size),
    TEST(text_has_a_width),
    TEST(sets_and_suppressed_conversions_are_passed),
    TEST(dialects_differ),
    TEST(parsing_ends_where_the_format_is_unclear),
    CU_TEST_INFO_NULL,
};
