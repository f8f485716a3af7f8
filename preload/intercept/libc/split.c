/* strtok and its kin. They overwrite the delimiter that they find, so each field is measured and
 * checked first. Checking the whole string instead would make a loop over it quadratic. */
#include "intercept/libc/ranges.h"

INLINE void check_field(const void *text, const void *delimiters, bool skip, size_t unit) {
  if (!text) return;
  check_text(delimiters, UNBOUNDED, unit);
  check_text_start(text, measure_field(text, delimiters, skip, unit) + 1, unit);
}

INTERCEPT(char *, strtok_r, char *text, const char *delimiters, char **rest) {
  check_write(rest, sizeof *rest);
  check_field(text ? text : *rest, delimiters, true, NARROW);
  return REAL(strtok_r)(text, delimiters, rest);
}

/* Keeps the position here, since libc's own is out of sight. */
INTERCEPT(char *, strtok, char *text, const char *delimiters) {
  static char *rest;
  check_field(text ? text : rest, delimiters, true, NARROW);
  return REAL(strtok_r)(text, delimiters, &rest);
}

INTERCEPT(wchar_t *, wcstok, wchar_t *text, const wchar_t *delimiters, wchar_t **rest) {
  check_write(rest, sizeof *rest);
  check_field(text ? text : *rest, delimiters, true, WIDE);
  return REAL(wcstok)(text, delimiters, rest);
}

INTERCEPT(char *, strsep, char **rest, const char *delimiters) {
  check_read(rest, sizeof *rest);
  check_field(*rest, delimiters, false, NARROW);
  return REAL(strsep)(rest, delimiters);
}
