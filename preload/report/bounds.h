/* The report of an access that has left a bound which the compiler knew. */
#ifndef RETTOKEN_REPORT_BOUNDS_H
#define RETTOKEN_REPORT_BOUNDS_H

#include "report/report.h"

struct breach {
  uintptr_t address;
  size_t size;
  uintptr_t start; /* of the object or the member */
  size_t room;
  size_t unit; /* the size of what `index` counts */
  long index;
  unsigned flags; /* RETTOKEN_BOUND */
  const char *name;
};

RECOVERABLE report_breach(const struct breach *breach);

#endif
