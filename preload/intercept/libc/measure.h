/* How far libc reads into narrow and wide strings. Nothing here checks, reports or sets errno. */
#ifndef RETTOKEN_INTERCEPT_LIBC_MEASURE_H
#define RETTOKEN_INTERCEPT_LIBC_MEASURE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* For code that a constant argument specialises, or that must report from its caller's frame. */
#define INLINE static inline __attribute__((always_inline))

#define UNBOUNDED SIZE_MAX

/* The size of a character. */
enum { NARROW = sizeof(char), WIDE = sizeof(wchar_t) };

INLINE size_t smaller(size_t a, size_t b) { return a < b ? a : b; }

/* The bytes in an array: count * unit, or SIZE_MAX if the product overflows. */
INLINE size_t array_size(size_t count, size_t unit) {
  size_t size;
  return __builtin_mul_overflow(count, unit, &size) ? SIZE_MAX : size;
}

INLINE unsigned char_at(const void *text, size_t index, size_t unit) {
  if (unit == NARROW) return ((const unsigned char *)text)[index];
  return ((const wchar_t *)text)[index];
}

INLINE void set_char_at(void *text, size_t index, size_t unit, unsigned value) {
  if (unit == NARROW)
    ((char *)text)[index] = value;
  else
    ((wchar_t *)text)[index] = value;
}

size_t measure_narrow(const char *text, size_t limit);
size_t measure_wide(const wchar_t *text, size_t limit);

/* strnlen or wcsnlen. */
INLINE size_t text_length(const void *text, size_t limit, size_t unit) {
  if (unit == WIDE) return measure_wide(text, limit);
  return limit == UNBOUNDED ? strlen(text) : measure_narrow(text, limit);
}

/* The characters read by a scan that stopped at index `stop`, or at `limit` if that came first. */
INLINE size_t text_extent(size_t stop, size_t limit) { return stop < limit ? stop + 1 : limit; }

/* How many of the first `limit` characters are read to produce up to `bytes` of multibyte text. */
size_t measure_encoded(const wchar_t *text, size_t limit, size_t bytes);

/* How many of the first `limit` bytes are read to produce up to `count` wide characters. */
size_t measure_decoded(const char *text, size_t limit, size_t count);

/* The index at which a comparison that ignores case stops, or `limit`. */
size_t measure_caseless_match(const void *a, const void *b, size_t limit, size_t unit);

/* The index of the delimiter or terminator that ends the first field. With `skip`, delimiters
 * before the field are passed over. */
size_t measure_field(const void *text, const void *delimiters, bool skip, size_t unit);

#endif
