/* The files that a runner has in memory: the input, and those of the system's that runs have read,
 * such as the time zone's. */
#ifndef RETTOKEN_EXECUTOR_SHORTCUTS_COPIES_H
#define RETTOKEN_EXECUTOR_SHORTCUTS_COPIES_H

#include "executor/syscalls/rule.h"

#include <sys/stat.h>

struct copy {
  const char *path; /* NULL for the input on stdin */
  bool is_missing;  /* there is no such file */
  bool may_be_link;
  const uint8_t *bytes;
  struct stat status;
};

bool copies_prepare(void);
/* Call when any file may have changed. */
void copies_forget(void);

const struct copy *copy_of_input(void);
/* NULL if the kernel has to be asked. */
const struct copy *copy_named(const char *path);

/* Brings the input file up to date. */
void copies_write_input(void);
/* Call with the result of each call that the kernel has made. A run that has seen the input's times
 * keeps seeing the same, although the file was written later. */
void copies_mend_times(const struct call *call, long result);

#endif
