#include "intercept/libc/measure.h"

#include "base/real.h"

#include <ctype.h>
#include <stdlib.h>
#include <wctype.h>

DECLARE_REAL(size_t, strnlen, const char *, size_t);
DECLARE_REAL(size_t, strspn, const char *, const char *);
DECLARE_REAL(size_t, strcspn, const char *, const char *);
DECLARE_REAL(size_t, wcslen, const wchar_t *);
DECLARE_REAL(size_t, wcsnlen, const wchar_t *, size_t);
DECLARE_REAL(size_t, wcsspn, const wchar_t *, const wchar_t *);
DECLARE_REAL(size_t, wcscspn, const wchar_t *, const wchar_t *);

size_t measure_narrow(const char *text, size_t limit) { return REAL(strnlen)(text, limit); }

size_t measure_wide(const wchar_t *text, size_t limit) {
  return limit > PTRDIFF_MAX / WIDE ? REAL(wcslen)(text) : REAL(wcsnlen)(text, limit);
}

size_t measure_encoded(const wchar_t *text, size_t bytes) {
  if (bytes == UNBOUNDED) return measure_wide(text, UNBOUNDED) + 1;
  size_t count = 0;
  while (bytes) {
    unsigned character = text[count++];
    if (!character) break;
    bytes -= character < 0x80 ? 1 : smaller(bytes, MB_CUR_MAX);
  }
  return count;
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

size_t measure_token(const void *text, const void *delimiters, bool skip, size_t unit) {
  if (unit == NARROW) {
    size_t start = skip ? REAL(strspn)(text, delimiters) : 0;
    return start + REAL(strcspn)((const char *)text + start, delimiters);
  }
  size_t start = skip ? REAL(wcsspn)(text, delimiters) : 0;
  return start + REAL(wcscspn)((const wchar_t *)text + start, delimiters);
}
