/* A *use* is a branch, an address or a system call that depends on uninitialised bytes. */
#ifndef RETTOKEN_LOADER_FINDINGS_UNINIT_ERRORS_H
#define RETTOKEN_LOADER_FINDINGS_UNINIT_ERRORS_H

#include "findings/report.h"

#include <stdio.h>

#define USE_KIND "use-of-uninitialized-value"

struct use {
  unsigned long pid;
  const char *what; /* in Memcheck's words */
  struct finding at;
  struct finding origin; /* its kind is "heap" or "stack", or empty if it is unknown */
};

/* The use's stack; or the origin's, if that has none of the program's frames, as when the C library
 * flushes a stream at exit. */
struct finding use_blame(const struct use *use);

/* Remembers the uses that were admitted in one run. Starts zeroed. */
enum { MOST_USES = 256, MOST_USES_PER_ORIGIN = 3 };
struct use_filter {
  size_t count;
  uint64_t places[MOST_USES], origins[MOST_USES];
};

/* Memcheck follows a bad value to its every use, and knows only where it came from, not which
 * variable it was. So each place is admitted once, and each origin for its first few places. */
bool use_admit(struct use_filter *filter, const struct use *use);

/* In the shape of the runtime's reports. File names are cut after `strip_prefix`. */
void use_print(FILE *out, const struct use *use, const char *strip_prefix);

#endif
