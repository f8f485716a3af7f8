/* Conversions between multibyte and wide characters. */
#include "intercept/libc/ranges.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <wchar.h>

#define INVALID ((size_t)-1)
#define INCOMPLETE ((size_t)-2)

/* The elements that converting up to `limit` characters would store, given all the room it wants;
 * or INVALID. `unit` is that of the output. */
static size_t measure_output(const void *from, size_t limit, const mbstate_t *state, size_t unit);

/* Checks a string conversion, and returns the count to pass to it. */
INLINE size_t check_conversion(void *to, size_t count, const void *from, size_t limit,
                               mbstate_t *state, size_t unit) {
  check_out(state);
  size_t output = to ? count : UNBOUNDED;
  if (unit == WIDE)
    check_read(from, measure_decoded(from, limit, output));
  else
    check_read(from, measure_encoded(from, limit, output) * WIDE);

  size_t room = room_for(to, count, unit);
  if (room == count) return count;
  size_t needed = measure_output(from, limit, state, unit);
  if (needed != INVALID) {
    check_write(to, smaller(needed, count) * unit);
    return count;
  }
  /* The output for invalid input cannot be measured. So the call gets only the room: if it fills
   * that without meeting the invalid character, CONVERT reports an overflow. */
  return room;
}

/* Defines a string conversion and its twin. `source` is the string and `limit` its bound. */
#define CONVERSION(name, parameters, arguments, source, limit, state)                              \
  INTERCEPT(size_t, name, LIST parameters) { CONVERT(name, arguments, source, limit, state); }     \
  INTERCEPT(size_t, __##name##_chk, LIST parameters, size_t capacity) {                            \
    check_capacity(to, count, capacity, sizeof *to);                                               \
    CONVERT(name, arguments, source, limit, state);                                                \
  }

#define CONVERT(name, arguments, source, limit, state)                                             \
  size_t offer = count;                                                                            \
  count = check_conversion(to, count, source, limit, state, sizeof *to);                           \
  size_t result = REAL(name) arguments;                                                            \
  if (count < offer && result != INVALID) overflowed(to, array_size(offer, sizeof *to));           \
  return result

#define CONVERSIONS(input, output, plain, restartable, bounded)                                    \
  CONVERSION(plain, (output * to, const input *from, size_t count), (to, from, count), from,       \
             UNBOUNDED, NULL)                                                                      \
  CONVERSION(restartable, (output * to, const input **from, size_t count, mbstate_t *state),       \
             (to, from, count, state), *from, UNBOUNDED, state)                                    \
  CONVERSION(bounded,                                                                              \
             (output * to, const input **from, size_t limit, size_t count, mbstate_t *state),      \
             (to, from, limit, count, state), *from, limit, state)
CONVERSIONS(char, wchar_t, mbstowcs, mbsrtowcs, mbsnrtowcs)
CONVERSIONS(wchar_t, char, wcstombs, wcsrtombs, wcsnrtombs)

static size_t measure_output(const void *from, size_t limit, const mbstate_t *state, size_t unit) {
  mbstate_t trial = state ? *state : (mbstate_t){0};
  const char *narrow = from;
  const wchar_t *wide = from;
  size_t length = text_length(from, limit, unit == WIDE ? NARROW : WIDE);
  size_t extent = text_extent(length, limit);
  int error = errno;
  size_t stored = unit == WIDE ? REAL(mbsnrtowcs)(NULL, &narrow, extent, 0, &trial)
                               : REAL(wcsnrtombs)(NULL, &wide, extent, 0, &trial);
  errno = error;
  return stored == INVALID ? INVALID : stored + (length < limit);
}

/* `result` is that of decoding one character from up to `limit` bytes. */
INLINE void check_decoded(const char *from, size_t limit, size_t result) {
  if (!from || !limit) return;
  check_read(from, result == INCOMPLETE ? limit : result == INVALID || !result ? 1 : result);
}

#define DECODER(type, name, parameters, arguments, ...)                                            \
  INTERCEPT(type, name, LIST parameters) {                                                         \
    __VA_ARGS__;                                                                                   \
    type result = REAL(name) arguments;                                                            \
    check_decoded(from, limit, result);                                                            \
    return KEEP_FRAME(result);                                                                     \
  }
DECODER(int, mblen, (const char *from, size_t limit), (from, limit), )
DECODER(size_t, mbrlen, (const char *from, size_t limit, mbstate_t *state), (from, limit, state),
        check_out(state))
DECODER(int, mbtowc, (wchar_t * to, const char *from, size_t limit), (to, from, limit),
        if (to && from && limit) check_write(to, WIDE))
DECODER(size_t, mbrtowc, (wchar_t * to, const char *from, size_t limit, mbstate_t *state),
        (to, from, limit, state), if (to && from && limit) check_write(to, WIDE);
        if (state) check_write(state, sizeof *state))

/* Moves one encoded character from the stack to the caller's buffer. */
INLINE size_t deliver(char *to, size_t capacity, const char *staged, size_t size) {
  if (!to || size == INVALID) return size;
  check_write(to, size);
  if (size > capacity) __chk_fail();
  memcpy(to, staged, size);
  return size;
}

INTERCEPT(int, wctomb, char *to, wchar_t character) {
  char stage[MB_LEN_MAX];
  return deliver(to, UNBOUNDED, stage, REAL(wctomb)(to ? stage : NULL, character));
}

INTERCEPT(int, __wctomb_chk, char *to, wchar_t character, size_t capacity) {
  char stage[MB_LEN_MAX];
  check_capacity(to, MB_CUR_MAX, capacity, NARROW);
  return deliver(to, capacity, stage, REAL(wctomb)(to ? stage : NULL, character));
}

INTERCEPT(size_t, wcrtomb, char *to, wchar_t character, mbstate_t *state) {
  char stage[MB_LEN_MAX];
  if (state) check_write(state, sizeof *state);
  return deliver(to, UNBOUNDED, stage, REAL(wcrtomb)(to ? stage : NULL, character, state));
}

INTERCEPT(size_t, __wcrtomb_chk, char *to, wchar_t character, mbstate_t *state, size_t capacity) {
  char stage[MB_LEN_MAX];
  if (state) check_write(state, sizeof *state);
  return deliver(to, capacity, stage, REAL(wcrtomb)(to ? stage : NULL, character, state));
}
