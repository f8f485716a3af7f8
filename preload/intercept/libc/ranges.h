/* The vocabulary of the libc interceptors: checks on strings, and on buffers that a call may fill.
 *
 * A *unit* is the size of one character, so that narrow and wide functions share their code. An
 * *offer* is a size argument that the call need not use up; it may exceed the buffer in a correct
 * program. The *room* is the part of an offer that comes before the first poisoned byte. A `_chk`
 * twin also receives the *capacity* that the compiler worked out for the buffer.
 */
#ifndef RETTOKEN_INTERCEPT_LIBC_RANGES_H
#define RETTOKEN_INTERCEPT_LIBC_RANGES_H

#include "arch/x86_64/frames.h"
#include "common/options.h"
#include "coverage/comparisons.h"
#include "intercept/intercept.h"
#include "intercept/libc/measure.h"

#include <stdint.h>

/* Evaluates a call that may report, such that it is no tail call and our frame stays in view. */
#define KEEP_FRAME(call)                                                                           \
  ({                                                                                               \
    __auto_type kept = (call);                                                                     \
    FORBID_TAIL_CALL();                                                                            \
    kept;                                                                                          \
  })

/* Turns a parenthesised list into a bare one. */
#define LIST(...) __VA_ARGS__

/* Gives a comparison's operands to the fuzzer, if it listens. It comes after their checks. */
#define TELL(what, ...)                                                                            \
  (__builtin_expect(comparisons_listener != NULL, 0)                                               \
       ? comparisons_tell_##what((uintptr_t)__builtin_return_address(0), __VA_ARGS__)              \
       : (void)0)

/* glibc's "buffer overflow detected". */
void __chk_fail(void) __attribute__((noreturn));

/* Checks a string, or its first `limit` characters, and returns its length. */
INLINE size_t check_text(const void *text, size_t limit, size_t unit) {
  size_t length = text_length(text, limit, unit);
  check_read(text, text_extent(length, limit) * unit);
  return length;
}
#define check_string(string) check_text(string, UNBOUNDED, sizeof *(string))

/* Checks the `used` characters after which a function stopped reading a string. */
INLINE void check_text_start(const void *text, size_t used, size_t unit) {
  if (__builtin_expect(options.strict_string_checks, 0)) check_text(text, UNBOUNDED, unit);
  check_read(text, used * unit);
}
#define check_start(string, used) check_text_start(string, used, sizeof *(string))

/* The room in an offer of `count` elements. Null is left for libc to accept or refuse. */
INLINE size_t room_for(const void *buffer, size_t count, size_t unit) {
  if (!buffer || !count) return count;
  size_t size = array_size(count, unit), room = check_room(buffer, size);
  return room == size ? count : room / unit;
}

/* Checks an argument that may be null, or that the kernel would refuse with EFAULT. */
INLINE void check_optional(const void *start, size_t size, bool write) {
  if (room_for(start, size, 1) < size) check_range(start, size, write);
}
#define check_in(pointer) check_optional(pointer, sizeof *(pointer), false)
#define check_out(pointer) check_optional(pointer, sizeof *(pointer), true)

/* Ends a call that needs more than its room, or more than its capacity. */
__attribute__((noreturn)) INLINE void overflowed(void *buffer, size_t size) {
  check_range(buffer, size, true);
  __chk_fail();
}

/* glibc refuses an offer above the capacity, however little of it the call would use. */
INLINE void check_capacity(void *buffer, size_t count, size_t capacity, size_t unit) {
  if (count <= capacity) return;
  check_optional(buffer, array_size(count, unit), true);
  __chk_fail();
}

/* Lets a call that cannot be measured, split or repeated write one byte past its room. Only such a
 * byte tells an overflow from an exact fit. It is put back before the report. */
struct spill {
  char *buffer;
  size_t offer, room;
  char saved;
};

/* Returns the size to pass to the call. */
INLINE size_t spill_open(struct spill *spill, void *buffer, size_t offer) {
  *spill = (struct spill){buffer, offer, room_for(buffer, offer, 1), 0};
  if (spill->room == offer) return offer;
  spill->saved = spill->buffer[spill->room];
  return spill->room + 1;
}

/* `written` is the call's result: a count of bytes, or negative. */
INLINE void spill_close(const struct spill *spill, ptrdiff_t written) {
  if (spill->room == spill->offer || written <= (ptrdiff_t)spill->room) return;
  spill->buffer[spill->room] = spill->saved;
  overflowed(spill->buffer, spill->offer);
}

#endif
