/* Tells an engine the operands of the program's comparisons. With them it finds the bytes of an
 * input that are compared, and what to put there. While nobody listens they cost next to nothing.
 */
#ifndef RETTOKEN_COVERAGE_COMPARISONS_H
#define RETTOKEN_COVERAGE_COMPARISONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum relation { RELATION_NOT_EQUAL, RELATION_EQUAL = 1, RELATION_GREATER = 2, RELATION_LESS = 4 };

/* A switch is one of these for each case. */
struct integer_comparison {
  uintptr_t site; /* the same for one comparison throughout a process, and near its code */
  uint64_t first, second;
  unsigned size;     /* in bytes: 1, 2, 4 or 8 */
  unsigned relation; /* a sum of enum relation */
};

enum bytes_function {
  BYTES_COMPARED, /* as by memcmp */
  TEXT_COMPARED,  /* as by strcmp; the sizes leave out the terminators */
  BYTES_SEARCHED, /* as by memmem or strstr, for the second in the first */
};

/* Both ranges can be read. */
struct bytes_comparison {
  uintptr_t site;
  const uint8_t *first, *second;
  size_t first_size, second_size;
  enum bytes_function function;
};

/* These are called on the thread that compares, perhaps in a signal handler. Like any function they
 * may change the vector registers. */
struct comparison_listener {
  void (*integers)(const struct integer_comparison *);
  void (*bytes)(const struct bytes_comparison *);
};

/* Takes the place of the last listener, also for modules that are opened later. NULL is nobody. It
 * is too slow to call for each run, but quick enough for ten times a second. */
void comparisons_listen(const struct comparison_listener *listener);

#endif
