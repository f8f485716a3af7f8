/* Stores point into their format, and narrow and wide formats mean the same. */
#include "harness.h"

#include "intercept/libc/scanf_format.h"

static void compare(const char *format, const wchar_t *wide_format, enum dialect dialect) {
  struct cursor narrow = {format, NARROW}, wide = {(const char *)wide_format, WIDE};
  struct store a, b;
  while (scanf_next_store(&narrow, dialect, &a)) {
    assert(format < a.width_start && a.width_start <= a.width_end && a.width_end < narrow.at);
    assert(a.kind != STORE_NOTHING && a.width > 0 && a.position <= NL_ARGMAX);
    assert(scanf_next_store(&wide, dialect, &b));
    assert(a.kind == b.kind && a.unit == b.unit && a.width == b.width && a.position == b.position);
  }
  assert(!scanf_next_store(&wide, dialect, &b));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *format = as_string(data, size);
  wchar_t *wide_format = widened(format);
  for (int dialect = DIALECT_GNU; dialect <= DIALECT_C23; dialect++)
    compare(format, wide_format, dialect);
  free(wide_format);
  free(format);
  return 0;
}
