/* The scanf family. Whether a conversion stores, and how much, depends on input that can be read
 * only once. So a target with too little room for the worst case gets a guard: its width is lowered
 * until it can pass the room by only a few bytes, and those are saved, compared and put back. */
#include "intercept/libc/ranges.h"
#include "intercept/libc/scanf_format.h"

#include <alloca.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum {
  /* This much after the room is poisoned too, so nothing else has a right to change it. */
  SLACK = 8,
  /* A target with this much room counts as large enough, which bounds the cost of a call. */
  AMPLE_ROOM = 1 << 20,
  WIDTH_DIGITS = 7,
};
_Static_assert(AMPLE_ROOM + SLACK < 10000000, "a lowered width has at most WIDTH_DIGITS digits");

struct guard {
  struct guard *next;
  struct store store;
  char *target;
  size_t room;  /* In bytes. */
  size_t reach; /* The bytes after the room that are saved. */
  int earlier;  /* The assignments that come before this one. */
  char saved[sizeof(long double)];
};

typedef int scanner(void *source, const void *format, va_list arguments);

struct scan {
  scanner *real;
  enum dialect dialect;
  size_t unit; /* That of the format and the input. */
  bool from_string;
};

static bool is_text(const struct store *store) {
  return store->kind == STORE_CHARACTERS || store->kind == STORE_STRING;
}

/* Where wide input becomes a multibyte string, glibc stores a second terminator. */
static bool ends_twice(const struct scan *scan, const struct store *store) {
  return store->kind == STORE_STRING && scan->unit == WIDE && store->unit == NARROW;
}

static size_t worst_size(const struct scan *scan, const struct store *store, size_t input_length) {
  if (!is_text(store)) return store->unit;
  size_t count = smaller(smaller(store->width, input_length), AMPLE_ROOM);
  if (scan->unit == WIDE && store->unit == NARROW) count *= MB_CUR_MAX;
  count += (store->kind == STORE_STRING) + ends_twice(scan, store);
  return smaller(count * store->unit, AMPLE_ROOM);
}

static void *argument_at(va_list arguments, size_t position) {
  va_list rest;
  va_copy(rest, arguments);
  while (--position) (void)va_arg(rest, void *);
  void *argument = va_arg(rest, void *);
  va_end(rest);
  return argument;
}

static void guard_open(const struct scan *scan, struct guard *guard) {
  struct store *store = &guard->store;
  if (is_text(store)) {
    size_t ends = (store->kind == STORE_STRING) + ends_twice(scan, store);
    store->width = smaller(store->width, (guard->room + SLACK) / store->unit - ends);
    guard->reach = SLACK;
  } else {
    guard->reach = store->unit - guard->room;
  }
  memcpy(guard->saved, guard->target + guard->room, guard->reach);
}

/* Puts the saved bytes back. Returns the size of the store if it passed the room, or else zero. */
static size_t guard_close(const struct scan *scan, const struct guard *guard, int assigned) {
  const struct store *store = &guard->store;
  char *end = guard->target + guard->room;
  size_t excused = ends_twice(scan, store), compared = smaller(guard->reach, SLACK) - excused;
  bool changed = memcmp(end + excused, guard->saved + excused, compared) != 0;
  bool stored = store->kind != STORE_COUNT && assigned > guard->earlier;

  /* A store may leave bytes as they were, so the result and the string's length count too. */
  size_t size = 0;
  if (store->kind == STORE_STRING && (stored || changed)) {
    size_t limit = (guard->room + SLACK) / store->unit - 1;
    size = (text_length(guard->target, limit, store->unit) + 1) * store->unit;
  } else if (stored || changed) {
    size = store->unit;
  }
  if (size <= guard->room) size = changed ? guard->room + 1 : 0;
  if (memcmp(end, guard->saved, guard->reach) != 0) memcpy(end, guard->saved, guard->reach);
  return size;
}

/* Copies the format, which ends at `end`, with the guards' widths in place of its own. */
static void rewrite_format(char *to, const char *from, const char *end, const struct guard *guard,
                           size_t unit) {
  for (; guard; guard = guard->next) {
    if (!is_text(&guard->store)) continue;
    size_t kept = guard->store.width_start - from;
    memcpy(to, from, kept);
    to += kept;
    for (size_t digit = WIDTH_DIGITS, width = guard->store.width; digit--; width /= 10)
      set_char_at(to, digit, unit, '0' + width % 10);
    to += WIDTH_DIGITS * unit;
    from = guard->store.width_end;
  }
  memcpy(to, from, end - from);
}

static int scan_checked(const struct scan *scan, void *source, const char *format,
                        va_list arguments) {
  size_t unit = scan->unit;
  if (!format) return scan->real(source, format, arguments);
  size_t format_size = (check_text(format, UNBOUNDED, unit) + 1) * unit;
  size_t input_length = scan->from_string ? check_text(source, UNBOUNDED, unit) : UNBOUNDED;

  struct guard *guards = NULL, **last = &guards;
  size_t guard_count = 0;
  struct cursor cursor = {format, unit};
  struct store store;
  va_list rest;
  va_copy(rest, arguments);
  for (int earlier = 0; scanf_next_store(&cursor, scan->dialect, &store);
       earlier += store.kind != STORE_COUNT) {
    char *target = store.position ? argument_at(arguments, store.position) : va_arg(rest, void *);
    size_t size = worst_size(scan, &store, input_length), room = room_for(target, size, 1);
    if (room == size) continue;
    struct guard *guard = *last = alloca(sizeof *guard);
    *guard = (struct guard){.store = store, .target = target, .room = room, .earlier = earlier};
    guard_open(scan, guard);
    last = &guard->next;
    guard_count++;
  }
  va_end(rest);
  if (!guards) return scan->real(source, format, arguments);

  char *lowered = alloca(format_size + guard_count * WIDTH_DIGITS * unit);
  rewrite_format(lowered, format, format + format_size, guards, unit);
  int assigned = scan->real(source, lowered, arguments);

  char *culprit = NULL;
  size_t culprit_size = 0;
  for (const struct guard *guard = guards; guard; guard = guard->next) {
    size_t size = guard_close(scan, guard, assigned);
    if (size && !culprit) {
      culprit = guard->target;
      culprit_size = size;
    }
  }
  if (culprit) overflowed(culprit, culprit_size);
  return assigned;
}

/* Defines a variadic function and its v form, which both call libc's `backend`. */
#define SCANNER(name, vname, backend, parameters, source, ...)                                     \
  INTERCEPT(int, vname, LIST parameters const void *format, va_list arguments) {                   \
    struct scan scan = {REAL(backend), __VA_ARGS__};                                               \
    return scan_checked(&scan, source, format, arguments);                                         \
  }                                                                                                \
  INTERCEPT(int, name, LIST parameters const void *format, ...) {                                  \
    struct scan scan = {REAL(backend), __VA_ARGS__};                                               \
    va_list arguments;                                                                             \
    va_start(arguments, format);                                                                   \
    int assigned = scan_checked(&scan, source, format, arguments);                                 \
    va_end(arguments);                                                                             \
    return assigned;                                                                               \
  }

#define SCANNERS(prefix, stem, dialect, unit)                                                      \
  SCANNER(prefix##s##stem, prefix##vs##stem, prefix##vs##stem, (void *text, ), text, dialect,      \
          unit, true)                                                                              \
  SCANNER(prefix##f##stem, prefix##vf##stem, prefix##vf##stem, (void *stream, ), stream, dialect,  \
          unit, false)                                                                             \
  SCANNER(prefix##stem, prefix##v##stem, prefix##vf##stem, (), stdin, dialect, unit, false)
SCANNERS(, scanf, DIALECT_GNU, NARROW)
SCANNERS(, wscanf, DIALECT_GNU, WIDE)
SCANNERS(__isoc99_, scanf, DIALECT_C99, NARROW)
SCANNERS(__isoc99_, wscanf, DIALECT_C99, WIDE)
SCANNERS(__isoc23_, scanf, DIALECT_C23, NARROW)
SCANNERS(__isoc23_, wscanf, DIALECT_C23, WIDE)
