#include "intercept/libc/measure.h"

#include "base/real.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <wchar.h>
#include <wctype.h>

DECLARE_REAL(size_t, strnlen, const char *, size_t);
DECLARE_REAL(size_t, strspn, const char *, const char *);
DECLARE_REAL(size_t, strcspn, const char *, const char *);
DECLARE_REAL(size_t, mbrtowc, wchar_t *, const char *, size_t, mbstate_t *);
DECLARE_REAL(size_t, wcrtomb, char *, wchar_t, mbstate_t *);
DECLARE_REAL(size_t, wcslen, const wchar_t *);
DECLARE_REAL(size_t, wcsnlen, const wchar_t *, size_t);
DECLARE_REAL(size_t, wcsspn, const wchar_t *, const wchar_t *);
DECLARE_REAL(size_t, wcscspn, const wchar_t *, const wchar_t *);

size_t measure_narrow(const char *text, size_t limit) { return REAL(strnlen)(text, limit); }

size_t measure_wide(const wchar_t *text, size_t limit) {
  return limit > PTRDIFF_MAX / WIDE ? REAL(wcslen)(text) : REAL(wcsnlen)(text, limit);
}

size_t measure_encoded(const wchar_t *text, size_t limit, size_t bytes) {
  if (bytes == UNBOUNDED) return text_extent(measure_wide(text, limit), limit);
  int error = errno;
  size_t used = 0;
  while (bytes && used < limit) {
    unsigned character = text[used++];
    if (!character) break;
    char encoded[MB_LEN_MAX];
    size_t size = character < 0x80 ? 1 : REAL(wcrtomb)(encoded, character, &(mbstate_t){0});
    bytes -= smaller(bytes, size);
  }
  errno = error;
  return used;
}

size_t measure_decoded(const char *text, size_t limit, size_t count) {
  if (count == UNBOUNDED) return text_extent(text_length(text, limit, NARROW), limit);
  int error = errno;
  size_t used = 0;
  for (; count && used < limit; count--) {
    unsigned char first = text[used];
    size_t left = smaller(limit - used, MB_LEN_MAX);
    size_t size = first < 0x80 ? 1 : REAL(mbrtowc)(NULL, text + used, left, &(mbstate_t){0});
    used += size <= left ? size : 1;
    if (!first || size > left) break;
  }
  errno = error;
  return used;
}

size_t measure_caseless_match(const void *a, const void *b, size_t limit, size_t unit) {
  for (size_t index = 0; index < limit; index++) {
    unsigned x = char_at(a, index, unit), y = char_at(b, index, unit);
    if (!x) return index;
    if (x == y) continue;
    if (unit == NARROW ? tolower(x) != tolower(y) : towlower(x) != towlower(y)) return index;
  }
  return limit;
}

size_t measure_field(const void *text, const void *delimiters, bool skip, size_t unit) {
  if (unit == NARROW) {
    size_t start = skip ? REAL(strspn)(text, delimiters) : 0;
    return start + REAL(strcspn)((const char *)text + start, delimiters);
  }
  size_t start = skip ? REAL(wcsspn)(text, delimiters) : 0;
  return start + REAL(wcscspn)((const wchar_t *)text + start, delimiters);
}
