#include "intercept/libc/printf_format.h"

#include "intercept/libc/format.h"
#include "intercept/libc/ranges.h"

/* How an argument is passed. Integers and pointers all take one word. */
enum passing { PASS_NOTHING, PASS_WORD, PASS_DOUBLE, PASS_LONG_DOUBLE };

/* What is behind an argument. */
enum target { TARGET_NONE, TARGET_STRING, TARGET_WIDE_STRING, TARGET_COUNT };

/* Where a width, a precision or a value comes from: one of these, or a position from 1 on. */
#define FROM_FORMAT ((size_t)0)
#define FROM_NEXT SIZE_MAX

struct conversion {
  size_t width_source, precision_source, value_source;
  size_t precision;
  enum modifier modifier;
  enum passing passing;
  enum target target;
};

INLINE size_t take_source(struct cursor *cursor) {
  size_t position = take_position(cursor);
  return position ? position : FROM_NEXT;
}

INLINE bool is_flag(unsigned c) {
  return c == '0' || c == '-' || c == '#' || c == ' ' || c == '+' || c == '\'' || c == 'I';
}

INLINE bool classify(struct conversion *conversion, unsigned letter) {
  enum modifier modifier = conversion->modifier;
  switch (letter) {
  case 'b':
  case 'B':
  case 'd':
  case 'i':
  case 'u':
  case 'o':
  case 'x':
  case 'X':
  case 'c':
  case 'C':
  case 'p': return true;
  case 's':
    conversion->target = modifier == MODIFIER_LONG ? TARGET_WIDE_STRING : TARGET_STRING;
    return modifier == MODIFIER_NONE || modifier == MODIFIER_LONG;
  case 'S': conversion->target = TARGET_WIDE_STRING; return modifier == MODIFIER_NONE;
  case 'n': conversion->target = TARGET_COUNT; return modifier != MODIFIER_LONG_DOUBLE;
  case 'a':
  case 'A':
  case 'e':
  case 'E':
  case 'f':
  case 'F':
  case 'g':
  case 'G':
    conversion->passing = is_long_double(modifier) ? PASS_LONG_DOUBLE : PASS_DOUBLE;
    return true;
  case '%':
  case 'm':
    conversion->passing = PASS_NOTHING;
    conversion->value_source = FROM_FORMAT;
    return true;
  default: return false;
  }
}

/* Parses the next conversion; false at the end of the format or of what we understand. */
INLINE bool next_conversion(struct cursor *cursor, struct conversion *conversion) {
  if (!skip_past(cursor, '%')) return false;
  *conversion =
      (struct conversion){.value_source = FROM_NEXT, .precision = UNBOUNDED, .passing = PASS_WORD};
  /* Most conversions go straight on to a letter. */
  if (peek(cursor) < 'a') {
    conversion->value_source = take_source(cursor);
    while (is_flag(peek(cursor))) advance(cursor);
    if (take(cursor, '*'))
      conversion->width_source = take_source(cursor);
    else if (take_number(cursor) > INT_MAX)
      return false;
    if (take(cursor, '.')) {
      if (take(cursor, '*'))
        conversion->precision_source = take_source(cursor);
      else if ((conversion->precision = take_number(cursor)) > INT_MAX)
        return false;
    }
  }
  conversion->modifier = take_modifier(cursor);
  unsigned letter = peek(cursor);
  advance(cursor);
  return classify(conversion, letter);
}

INLINE void *take_argument(va_list arguments, enum passing passing) {
  if (passing == PASS_WORD) return va_arg(arguments, void *);
  if (passing == PASS_DOUBLE) (void)va_arg(arguments, double);
  if (passing == PASS_LONG_DOUBLE) (void)va_arg(arguments, long double);
  return NULL;
}

INLINE size_t as_precision(void *word) {
  int precision = (intptr_t)word;
  return precision < 0 ? UNBOUNDED : (size_t)precision;
}

INLINE void check_target(const struct conversion *conversion, void *pointer, size_t format_unit) {
  /* glibc prints a null string as "(null)". */
  if (conversion->target == TARGET_NONE || !pointer) return;
  if (conversion->target == TARGET_STRING)
    check_text(pointer, conversion->precision, NARROW);
  else if (conversion->target == TARGET_COUNT)
    check_write(pointer, integer_size(conversion->modifier));
  else if (format_unit == WIDE)
    check_text(pointer, conversion->precision, WIDE);
  else
    check_read(pointer, measure_encoded(pointer, UNBOUNDED, conversion->precision) * WIDE);
}

INLINE bool is_position(size_t source) { return source != FROM_FORMAT && source != FROM_NEXT; }

/* Arguments at higher positions go unchecked. */
enum { MAX_POSITION = 64 };

/* Records how an argument is passed; false if the format contradicts itself or mixes the styles. */
static bool note_passing(unsigned char *passings, size_t source, enum passing passing) {
  if (source == FROM_NEXT) return false;
  if (source == FROM_FORMAT || source > MAX_POSITION) return true;
  if (passings[source] != PASS_NOTHING && passings[source] != passing) return false;
  passings[source] = passing;
  return true;
}

/* A format with positions takes two passes: the first finds out where the arguments are. */
static __attribute__((noinline)) void check_by_position(const void *format, size_t unit,
                                                        va_list arguments) {
  unsigned char passings[MAX_POSITION + 1] = {PASS_NOTHING};
  struct conversion conversion;
  for (struct cursor cursor = {format, unit}; next_conversion(&cursor, &conversion);)
    if (!note_passing(passings, conversion.width_source, PASS_WORD) ||
        !note_passing(passings, conversion.precision_source, PASS_WORD) ||
        !note_passing(passings, conversion.value_source, conversion.passing))
      return;

  void *words[MAX_POSITION + 1] = {NULL};
  size_t known = 0;
  va_list rest;
  va_copy(rest, arguments);
  for (; known < MAX_POSITION && passings[known + 1] != PASS_NOTHING; known++)
    words[known + 1] = take_argument(rest, passings[known + 1]);
  va_end(rest);

  for (struct cursor cursor = {format, unit}; next_conversion(&cursor, &conversion);) {
    if (conversion.value_source > known || conversion.precision_source > known) continue;
    if (conversion.precision_source != FROM_FORMAT)
      conversion.precision = as_precision(words[conversion.precision_source]);
    check_target(&conversion, words[conversion.value_source], unit);
  }
}

/* Checks arguments in their order, using up `rest`; false on meeting a position. */
INLINE bool check_in_order(const void *format, size_t unit, va_list rest) {
  struct conversion conversion;
  for (struct cursor cursor = {format, unit}; next_conversion(&cursor, &conversion);) {
    if (is_position(conversion.value_source) || is_position(conversion.width_source) ||
        is_position(conversion.precision_source))
      return false;
    if (conversion.width_source == FROM_NEXT) take_argument(rest, PASS_WORD);
    if (conversion.precision_source == FROM_NEXT)
      conversion.precision = as_precision(take_argument(rest, PASS_WORD));
    check_target(&conversion, take_argument(rest, conversion.passing), unit);
  }
  return true;
}

#define FORMAT_CHECK(name, character)                                                              \
  void name(const character *format, va_list arguments) {                                          \
    if (!format || !options.check_printf) return;                                                  \
    check_string(format);                                                                          \
    va_list rest;                                                                                  \
    va_copy(rest, arguments);                                                                      \
    if (!check_in_order(format, sizeof *format, rest))                                             \
      check_by_position(format, sizeof *format, arguments);                                        \
    va_end(rest);                                                                                  \
  }
FORMAT_CHECK(check_printf, char)
FORMAT_CHECK(check_wprintf, wchar_t)
