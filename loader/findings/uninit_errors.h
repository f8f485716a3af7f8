/* Memcheck's errors about uninitialised values: a branch, an address or a system call that depends
 * on one. */
#ifndef RETTOKEN_LOADER_FINDINGS_UNINIT_ERRORS_H
#define RETTOKEN_LOADER_FINDINGS_UNINIT_ERRORS_H

#include "findings/report.h"

#include <stdio.h>

#define UNINIT_KIND "use-of-uninitialized-value"

struct uninit_error {
  unsigned long pid;
  const char *what; /* in Memcheck's words */
  struct finding at;
  struct finding origin; /* its kind is "heap" or "stack", or empty if it is unknown */
};

/* The stack that the bug is filed under: the error's own, unless that has none of the program's
 * frames, as when the C library flushes a stream at exit. Then it is the origin's. */
struct finding uninit_error_blame(const struct uninit_error *error);

/* Remembers the errors that were admitted in one run. Starts zeroed. */
enum { MOST_ERRORS = 256, MOST_ERRORS_PER_ORIGIN = 3 };
struct uninit_error_filter {
  size_t count;
  uint64_t places[MOST_ERRORS], origins[MOST_ERRORS];
};

/* Returns whether the error is worth reporting. Memcheck reports a bad value wherever it is used,
 * so one bug can give many errors. It knows the allocation that a value came from, but not the
 * variable, so one origin can also hide several bugs. Each place is therefore admitted once, and
 * each origin for its first few places. */
bool uninit_error_admit(struct uninit_error_filter *filter, const struct uninit_error *error);

/* In the shape of the runtime's reports. File names are cut after `strip_prefix`. */
void uninit_error_print(FILE *out, const struct uninit_error *error, const char *strip_prefix);

#endif
