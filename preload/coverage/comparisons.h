/* Tells an engine the operands of the program's comparisons. With them it finds the bytes of an
 * input that are compared, and what to put there. While nobody listens they cost next to nothing.
 */
#ifndef RETTOKEN_COVERAGE_COMPARISONS_H
#define RETTOKEN_COVERAGE_COMPARISONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum relation { RELATION_NOT_EQUAL, RELATION_EQUAL = 1, RELATION_GREATER = 2, RELATION_LESS = 4 };

/* A switch is one of these for each case, each with a site of its own; or none, if its value and
 * all of its cases are below 256. */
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

/* The rest is for those who tell. */

extern const struct comparison_listener *comparisons_listener;

/* Switches a new module's comparison sites on, if anybody listens. */
struct rettoken_module;
void comparisons_add_module(const struct rettoken_module *module);

/* For a call with these arguments, which returns to `site`. They read no page that the call does
 * not. `known` is the number of leading characters that are the same in both, and not 0. */
void comparisons_tell_memory(uintptr_t site, const void *first, const void *second, size_t size);
void comparisons_tell_text(uintptr_t site, const char *first, const char *second, size_t limit,
                           size_t known);
/* Both ranges must be readable. */
void comparisons_tell_search(uintptr_t site, const void *whole, size_t whole_size, const void *part,
                             size_t part_size);
/* The same for a string that may have been read only as far as a match. */
void comparisons_tell_text_search(uintptr_t site, const char *whole, const char *part);

#endif
