/* The printf family. Every member ends in the _chk form of its v function, which behaves as the
 * plain one when `flag` is 0. */
#include "intercept/libc/printf_format.h"
#include "intercept/libc/ranges.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

/* Defines a variadic function and its v form. `call` may use the parameters and `arguments`. */
#define VARIADIC(name, vname, character, check, parameters, call)                                  \
  INTERCEPT(int, vname, LIST parameters const character *format, va_list arguments) {              \
    check(format, arguments);                                                                      \
    return KEEP_FRAME(call);                                                                       \
  }                                                                                                \
  INTERCEPT(int, name, LIST parameters const character *format, ...) {                             \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    check(format, arguments);                                                                      \
    int result = (call);                                                                           \
    va_end(arguments);                                                                             \
    return result;                                                                                 \
  }
#define PRINTER(name, vname, ...) VARIADIC(name, vname, char, check_printf, __VA_ARGS__)
#define WIDE_PRINTER(name, vname, ...) VARIADIC(name, vname, wchar_t, check_wprintf, __VA_ARGS__)

/* Defines the four functions that print to `sink`, a stream or the like. */
#define SINK(printer, name, vname, type, before)                                                   \
  printer(__##name##_chk, __##vname##_chk, (type sink, int flag, ),                                \
          (before, REAL(__##vname##_chk)(sink, flag, format, arguments)))                          \
      printer(name, vname, (type sink, ),                                                          \
              (before, REAL(__##vname##_chk)(sink, 0, format, arguments)))

static int print_to_buffer(char *to, size_t limit, int flag, size_t capacity, const char *format,
                           va_list arguments);
static int print_to_wide_buffer(wchar_t *to, size_t limit, int flag, const wchar_t *format,
                                va_list arguments);

/* clang-format off */
SINK(PRINTER, fprintf, vfprintf, FILE *, (void)0)
SINK(PRINTER, dprintf, vdprintf, int, (void)0)
SINK(PRINTER, asprintf, vasprintf, char **, check_write(sink, sizeof *sink))
SINK(PRINTER, obstack_printf, obstack_vprintf, void *, (void)0)
SINK(WIDE_PRINTER, fwprintf, vfwprintf, FILE *, (void)0)

PRINTER(printf, vprintf, (), REAL(__vfprintf_chk)(stdout, 0, format, arguments))
PRINTER(__printf_chk, __vprintf_chk, (int flag, ),
        REAL(__vfprintf_chk)(stdout, flag, format, arguments))
WIDE_PRINTER(wprintf, vwprintf, (), REAL(__vfwprintf_chk)(stdout, 0, format, arguments))
WIDE_PRINTER(__wprintf_chk, __vwprintf_chk, (int flag, ),
             REAL(__vfwprintf_chk)(stdout, flag, format, arguments))

PRINTER(sprintf, vsprintf, (char *to, ),
        print_to_buffer(to, UNBOUNDED, 0, UNBOUNDED, format, arguments))
PRINTER(__sprintf_chk, __vsprintf_chk, (char *to, int flag, size_t capacity, ),
        print_to_buffer(to, UNBOUNDED, flag, capacity, format, arguments))
PRINTER(snprintf, vsnprintf, (char *to, size_t limit, ),
        print_to_buffer(to, limit, 0, UNBOUNDED, format, arguments))
PRINTER(__snprintf_chk, __vsnprintf_chk, (char *to, size_t limit, int flag, size_t capacity, ),
        (check_capacity(to, limit, capacity, NARROW),
         print_to_buffer(to, limit, flag, capacity, format, arguments)))
WIDE_PRINTER(swprintf, vswprintf, (wchar_t *to, size_t limit, ),
             print_to_wide_buffer(to, limit, 0, format, arguments))
WIDE_PRINTER(__swprintf_chk, __vswprintf_chk,
             (wchar_t *to, size_t limit, int flag, size_t capacity, ),
             (check_capacity(to, limit, capacity, WIDE),
              print_to_wide_buffer(to, limit, flag, format, arguments)))
/* clang-format on */

/* Output up to this size is formatted only once. */
enum { STAGE_SIZE = 512 };

/* Formats on the stack to learn the size, and only then lets anything into the buffer. */
static int print_to_buffer(char *to, size_t limit, int flag, size_t capacity, const char *format,
                           va_list arguments) {
  if (!limit) return REAL(__vsnprintf_chk)(to, 0, flag, 0, format, arguments);
  char stage[STAGE_SIZE];
  int error = errno;
  va_list trial;
  va_copy(trial, arguments);
  int length = REAL(__vsnprintf_chk)(stage, sizeof stage, flag, sizeof stage, format, trial);
  va_end(trial);
  if (length < 0) {
    /* A failed call leaves partial output of unknown size. */
    errno = error;
    size_t room = room_for(to, smaller(smaller(limit, capacity), INT_MAX), NARROW);
    return REAL(vsnprintf)(to, room, format, arguments);
  }

  size_t size = text_extent(length, limit);
  check_write(to, size);
  if (size > capacity) __chk_fail();
  if (size <= sizeof stage) {
    stage[size - 1] = 0;
    memcpy(to, stage, size);
    return length;
  }
  errno = error;
  /* Programs append with sprintf(s, "%s...", s), which only vsprintf tolerates. */
  return limit == UNBOUNDED ? REAL(vsprintf)(to, format, arguments)
                            : REAL(vsnprintf)(to, limit, format, arguments);
}

/* vswprintf does not tell how much it needs. It fails if the room is too small, and errno sets that
 * apart from other failures: E2BIG since glibc 2.37, and untouched before. */
static int print_to_wide_buffer(wchar_t *to, size_t limit, int flag, const wchar_t *format,
                                va_list arguments) {
  size_t room = room_for(to, limit, WIDE);
  int error = errno;
  int length = REAL(__vswprintf_chk)(to, room, flag, room, format, arguments);
  if (length < 0 && room < limit && errno != EILSEQ && (errno == E2BIG || errno == error))
    overflowed(to, array_size(limit, WIDE));
  return length;
}
