/* Conversions from text to numbers. They read one character past the number. */
#include "intercept/libc/ranges.h"

#include <locale.h>

INLINE bool is_space(unsigned c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/* `stop` is the end that libc gave, or null if it refused the base and gave none. */
INLINE void check_number(const void *text, const void *stop, size_t unit) {
  if (!stop) return;
  size_t length = ((const char *)stop - (const char *)text) / unit;
  if (!length) {
    while (is_space(char_at(text, length, unit))) length++;
    length += char_at(text, length, unit) == '+' || char_at(text, length, unit) == '-';
  }
  check_text_start(text, length + 1, unit);
}

/* `parameters` and `arguments` are those after the first two, each with a comma before it. */
#define CONVERSION(type, name, character, parameters, arguments)                                   \
  INTERCEPT(type, name, const character *text, character **end LIST parameters) {                  \
    character *stop = NULL;                                                                        \
    type number = REAL(name)(text, &stop LIST arguments);                                          \
    check_number(text, stop, sizeof *text);                                                        \
    if (end && stop) {                                                                             \
      check_write(end, sizeof *end);                                                               \
      *end = stop;                                                                                 \
    }                                                                                              \
    return KEEP_FRAME(number);                                                                     \
  }

#define INTEGER(type, suffix)                                                                      \
  CONVERSION(type, strto##suffix, char, (, int base), (, base))                                    \
  CONVERSION(type, wcsto##suffix, wchar_t, (, int base), (, base))                                 \
  CONVERSION(type, __isoc23_strto##suffix, char, (, int base), (, base))                           \
  CONVERSION(type, __isoc23_wcsto##suffix, wchar_t, (, int base), (, base))
INTEGER(long, l)
INTEGER(long long, ll)
INTEGER(intmax_t, imax)
INTEGER(unsigned long, ul)
INTEGER(unsigned long long, ull)
INTEGER(uintmax_t, umax)

#define FLOATING(type, suffix)                                                                     \
  CONVERSION(type, strto##suffix, char, (), ())                                                    \
  CONVERSION(type, wcsto##suffix, wchar_t, (), ())                                                 \
  CONVERSION(type, strto##suffix##_l, char, (, locale_t locale), (, locale))
FLOATING(float, f)
FLOATING(double, d)
FLOATING(long double, ld)

#define SHORTHAND(type, name, general, ...)                                                        \
  INTERCEPT(type, name, const char *text) {                                                        \
    char *stop;                                                                                    \
    type number = REAL(general)(text, &stop, ##__VA_ARGS__);                                       \
    check_number(text, stop, NARROW);                                                              \
    return KEEP_FRAME(number);                                                                     \
  }
SHORTHAND(int, atoi, strtol, 10)
SHORTHAND(long, atol, strtol, 10)
SHORTHAND(long long, atoll, strtoll, 10)
SHORTHAND(double, atof, strtod)
