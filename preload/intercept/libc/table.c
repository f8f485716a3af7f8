/* Turns the rows of table.def into interceptors, and defines the checks that the rows name. */
#include "intercept/libc/ranges.h"

#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statfs.h>
#include <sys/statvfs.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <wchar.h>

#define reads(array, count) check_read(array, array_size(count, sizeof *(array)))
#define writes(array, count) check_write(array, array_size(count, sizeof *(array)))
#define reads_if_set(string) ((string) ? (void)check_string(string) : (void)0)

/* Comes after the call, since the kernel answers a wild path with EFAULT and not with a signal. */
#define read_path(path, failed) ((failed) && errno == EFAULT ? (void)0 : reads_if_set(path))

/* A search that ended at `found`, or else at the string's end. */
#define searched(string, found, width)                                                             \
  ((found) ? check_start(string, (found) - (string) + (width)) : (void)check_string(string))

/* These give narrow strings to a fuzzer that listens. */
#define sought(string, part)                                                                       \
  (sizeof *(string) == NARROW ? TELL(text_search, (const char *)(string), (const char *)(part))    \
                              : (void)0)
#define ordered(a, b)                                                                              \
  (sizeof *(a) == NARROW ? TELL(text, (const char *)(a), (const char *)(b), UNBOUNDED, 0) : (void)0)

INLINE void check_move(void *to, const void *from, size_t size) {
  check_copied(from, size);
  check_write(to, size);
}

INLINE void check_copy(const char *function, void *to, const void *from, size_t size) {
  check_move(to, from, size);
  if (to != from) check_apart(function, to, size, from, size);
}

INLINE void check_string_copy(const char *function, void *to, const void *from, size_t unit) {
  size_t size = (check_text(from, UNBOUNDED, unit) + 1) * unit;
  check_write(to, size);
  check_apart(function, to, size, from, size);
}

INLINE void check_padded_copy(const char *function, void *to, const void *from, size_t count,
                              size_t unit) {
  size_t size = text_extent(check_text(from, count, unit), count) * unit;
  check_write(to, array_size(count, unit));
  check_apart(function, to, size, from, size);
}

INLINE void check_append(const char *function, char *to, const void *from, size_t limit,
                         size_t unit) {
  size_t added = check_text(from, limit, unit), kept = check_text(to, UNBOUNDED, unit);
  check_write(to + kept * unit, (added + 1) * unit);
  if (added)
    check_apart(function, to, (kept + added + 1) * unit, from, text_extent(added, limit) * unit);
}

#define copies(count) check_copy(function, to, from, array_size(count, sizeof *to))
#define copies_string() check_string_copy(function, to, from, sizeof *to)
#define copies_padded(count) check_padded_copy(function, to, from, count, sizeof *to)
#define appends(limit) check_append(function, (char *)to, from, limit, sizeof *to)

/* For a call that truncates its output to `count` characters; `needed` includes the terminator and
 * is evaluated only if the offer exceeds the room. */
#define writes_up_to(to, count, needed)                                                            \
  (room_for(to, count, sizeof *(to)) < (count) ? writes(to, smaller(needed, count)) : (void)0)

INLINE void check_sent(const void *from, ssize_t sent) {
  if (sent > 0) check_read(from, sent);
}

INLINE size_t address_size(int family) {
  return family == AF_INET    ? sizeof(struct in_addr)
         : family == AF_INET6 ? sizeof(struct in6_addr)
                              : 0;
}

/* strftime returns 0 both for output that does not fit and for empty output, which it terminates.
 */
#define time_is_empty(name, character)                                                             \
  ({                                                                                               \
    character probe = 1;                                                                           \
    REAL(name)(&probe, 1, format, time);                                                           \
    probe == 0;                                                                                    \
  })

/* Defines the interceptor, and checked_NAME for a twin to share. `function` is the name that an
 * overlap report gives. */
#define ROW(type, name, parameters, arguments, ...)                                                \
  INLINE type checked_##name parameters;                                                           \
  INTERCEPT(type, name, LIST parameters) { return checked_##name arguments; }                      \
  INLINE type checked_##name parameters {                                                          \
    const char *function __attribute__((unused)) = #name;                                          \
    __VA_ARGS__;                                                                                   \
  }

#define BEFORE(type, name, parameters, arguments, ...)                                             \
  ROW(type, name, parameters, arguments, __VA_ARGS__; return REAL(name) arguments)

#define FORTIFIED(type, name, parameters, arguments, ...)                                          \
  BEFORE(type, name, parameters, arguments, __VA_ARGS__)                                           \
  BEFORE(type, __##name##_chk, (LIST parameters, size_t capacity), (LIST arguments, capacity),     \
         function = #name;                                                                         \
         __VA_ARGS__)

#define AROUND(type, name, parameters, arguments, before, ...)                                     \
  ROW(type, name, parameters, arguments, before; type result = REAL(name) arguments; __VA_ARGS__;  \
      return KEEP_FRAME(result))

#define AFTER(type, name, parameters, arguments, ...)                                              \
  AROUND(type, name, parameters, arguments, , __VA_ARGS__)

#define PATH(type, name, parameters, arguments, before)                                            \
  AROUND(type, name, parameters, arguments, before, read_path(path, result == (type)-1))

#define READER(name, parameters, arguments, before)                                                \
  AROUND(ssize_t, name, parameters, arguments, before; struct spill spill;                         \
         count = spill_open(&spill, to, count), spill_close(&spill, result))

#define FILLER(type, name, parameters, arguments, before, too_small)                               \
  AROUND(type, name, parameters, arguments, before; size_t offer = count;                          \
         count = room_for(to, count, sizeof *to),                                                  \
         if ((size_t)count < offer && (too_small)) overflowed(to, array_size(offer, sizeof *to)))

#define TWIN(type, name, parameters, arguments)                                                    \
  INTERCEPT(type, __##name##_chk, LIST parameters, size_t capacity) {                              \
    check_capacity(to, count, capacity, sizeof *to);                                               \
    return checked_##name arguments;                                                               \
  }

#define STAGED(name, parameters, arguments, before, longest)                                       \
  ROW(char *, name, parameters, arguments, before;                                                 \
      if (room_for(to, longest, NARROW) == longest) return REAL(name) arguments;                   \
      char *destination = to, stage[longest]; stage[0] = 0; to = stage;                            \
      char *result = REAL(name) arguments; if (stage[0]) deliver(destination, stage);              \
      return result == stage ? destination : result)

INLINE void deliver(char *to, const char *staged) {
  size_t size = strlen(staged) + 1;
  check_write(to, size);
  memcpy(to, staged, size);
}

enum { ASCTIME_SIZE = 26 };

#include "intercept/libc/table.def"
