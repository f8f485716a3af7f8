/* String comparisons. They read up to the first difference, and libc does not say where that is. */
#include "arch/x86_64/bytes.h"
#include "intercept/libc/ranges.h"

INLINE size_t match_length(const void *a, const void *b, size_t limit, size_t unit) {
  size_t index = 0;
  while (index < limit && char_at(a, index, unit) == char_at(b, index, unit) &&
         char_at(a, index, unit))
    index++;
  return index;
}

INLINE bool step_stays_in_page(const char *text) {
  return (uintptr_t)text % PAGE_BYTES <= PAGE_BYTES - BYTES_AT_ONCE;
}

/* It reads past the end of the match, but never into another page. Memcheck would object even so.
 */
INLINE size_t narrow_match_length(const char *a, const char *b, size_t limit) {
  if (UNLIKELY(process.under_memcheck)) return match_length(a, b, limit, NARROW);
  for (size_t index = 0; index < limit; index += BYTES_AT_ONCE) {
    size_t length =
        LIKELY(step_stays_in_page(a + index) && step_stays_in_page(b + index))
            ? (size_t)__builtin_ctz(bytes_ending_match(a + index, b + index) | 1U << BYTES_AT_ONCE)
            : match_length(a + index, b + index, smaller(limit - index, BYTES_AT_ONCE), NARROW);
    if (length < BYTES_AT_ONCE) return smaller(index + length, limit);
  }
  return limit;
}

INLINE void check_match(const void *a, const void *b, size_t length, size_t limit, size_t unit) {
  if (__builtin_expect(options.strict_string_checks, 0)) {
    check_text(a, limit, unit);
    check_text(b, limit, unit);
  }
  size_t size = text_extent(length, limit) * unit;
  check_read(a, size);
  check_read(b, size);
  if (unit == NARROW) TELL(text, a, b, limit, length);
}

/* Returns what glibc does: the difference of the first two bytes that differ. */
INLINE int compare_narrow(const char *a, const char *b, size_t limit) {
  size_t length = narrow_match_length(a, b, limit);
  check_match(a, b, length, limit, NARROW);
  return length == limit ? 0 : (int)char_at(a, length, NARROW) - (int)char_at(b, length, NARROW);
}

INTERCEPT(int, strcmp, const char *a, const char *b) { return compare_narrow(a, b, UNBOUNDED); }

INTERCEPT(int, strncmp, const char *a, const char *b, size_t limit) {
  return compare_narrow(a, b, limit);
}

#define COMPARISONS(character, whole, bounded, measure)                                            \
  INTERCEPT(int, whole, const character *a, const character *b) {                                  \
    check_match(a, b, measure(a, b, UNBOUNDED, sizeof *a), UNBOUNDED, sizeof *a);                  \
    return REAL(whole)(a, b);                                                                      \
  }                                                                                                \
  INTERCEPT(int, bounded, const character *a, const character *b, size_t limit) {                  \
    check_match(a, b, measure(a, b, limit, sizeof *a), limit, sizeof *a);                          \
    return REAL(bounded)(a, b, limit);                                                             \
  }
COMPARISONS(wchar_t, wcscmp, wcsncmp, match_length)
COMPARISONS(char, strcasecmp, strncasecmp, measure_caseless_match)
COMPARISONS(wchar_t, wcscasecmp, wcsncasecmp, measure_caseless_match)

INTERCEPT(int, wmemcmp, const wchar_t *a, const wchar_t *b, size_t count) {
  size_t same = options.strict_memcmp ? count : 0;
  while (same < count && a[same] == b[same]) same++;
  size_t size = array_size(text_extent(same, count), WIDE);
  check_read(a, size);
  check_read(b, size);
  TELL(memory, a, b, array_size(count, WIDE));
  return REAL(wmemcmp)(a, b, count);
}
