/* Parses a scanf format into the stores that it asks for. */
#ifndef RETTOKEN_INTERCEPT_LIBC_SCANF_FORMAT_H
#define RETTOKEN_INTERCEPT_LIBC_SCANF_FORMAT_H

#include "intercept/libc/format.h"

/* The three sets of entry points differ in %as, which allocates in the first, and in %b. */
enum dialect { DIALECT_GNU, DIALECT_C99, DIALECT_C23 };

enum store_kind {
  STORE_NOTHING,    /* %% */
  STORE_VALUE,      /* A number or a pointer. */
  STORE_COUNT,      /* %n, which the result does not count. */
  STORE_CHARACTERS, /* %c */
  STORE_STRING,     /* %s and %[ */
};

struct store {
  enum store_kind kind;
  size_t unit;                         /* The size of the value, or of one character. */
  size_t width;                        /* The most characters taken from the input, or UNBOUNDED. */
  size_t position;                     /* That of the argument, or zero for the next one. */
  const char *width_start, *width_end; /* Where in the format the width is, or would be. */
};

/* Finds the next conversion that stores; false at the end of the format or of what we understand.
 */
bool scanf_next_store(struct cursor *cursor, enum dialect dialect, struct store *store);

#endif
