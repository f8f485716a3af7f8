/* Range checks for interceptors and for the plugin's wide accesses. A failed check reports, and
 * returns only if the run is to go on; the report's stack starts at the interceptor. */
#ifndef RETTOKEN_INTERCEPT_CHECK_H
#define RETTOKEN_INTERCEPT_CHECK_H

#include "base/process.h"
#include "poison/poison.h"
#include "uninit/suspect.h"

#include <stdbool.h>
#include <stddef.h>

void check_init(void);

/* Set once the program has poisoned memory itself. From then on, a range that lies inside a live
 * block or a global may still hold poison. */
extern bool check_inside_blocks;

/* The first byte of a range that is poisoned, and not by a stale token; or 0. */
uintptr_t check_find(uintptr_t start, size_t size);

/* For one access that has met poison. The report names the access's own address. Returns whether
 * there was an error. */
bool check_closely(uintptr_t start, size_t size, bool write) __attribute__((cold));

/* Call after a report has returned, before the access is made. It ends the run if that could not
 * survive the access. */
void check_let_through(uintptr_t start, size_t size, bool write) __attribute__((cold));

/* Says that the next failed check, if it is of this address, repeats an error that was let go. */
void check_note_judged(uintptr_t start);

/* The part of a check that is out of line. */
void check_range(const void *start, size_t size, bool write);

/* All `size` bytes are about to be accessed. They may be unmapped: then the check faults. */
static inline void check_access(const void *start, size_t size, bool write) {
  if (!poison_plainly_absent(start, size)) check_range(start, size, write);
}
/* A function that only copies bytes may well copy uninitialised ones. */
static inline void check_copied(const void *start, size_t size) {
  check_access(start, size, false);
}
static inline void check_read(const void *start, size_t size) {
  if (UNLIKELY(process.fills)) suspect_in_range(start, size);
  check_access(start, size, false);
}
static inline void check_write(const void *start, size_t size) { check_access(start, size, true); }

/* How many of the `limit` bytes from `start` come before the first poisoned one; `limit` if none is
 * poisoned. It is for calls that may use less than the caller offers, so it reports nothing and
 * does not fault where the offer passes the end of a mapping. Its cost grows with the result. */
size_t check_room(const void *start, size_t limit);

/* Reports FUNCTION-param-overlap if the two ranges share a byte. */
void check_overlap_failed(const char *function, const void *to, size_t to_size, const void *from,
                          size_t from_size) __attribute__((cold));
static inline void check_apart(const char *function, const void *to, size_t to_size,
                               const void *from, size_t from_size) {
  /* It does not ask which comes first, since the processor could not foresee the answer. */
  uintptr_t distance = (uintptr_t)to - (uintptr_t)from;
  if (UNLIKELY(distance < from_size || -distance < to_size) && to_size && from_size)
    check_overlap_failed(function, to, to_size, from, from_size);
}

#endif
