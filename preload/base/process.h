/* What is true of the whole process. Set once, perhaps from a malloc before any constructor. */
#ifndef RETTOKEN_BASE_PROCESS_H
#define RETTOKEN_BASE_PROCESS_H

#include <stdbool.h>

struct process {
  bool ready;
  bool fuzzed; /* it runs under a fuzzer */
  bool has_avx2;
  unsigned unit_flags; /* the RETTOKEN_UNIT flags of all objects loaded so far */
  /* If set, called before a report is made; it need not return. */
  void (*before_report)(void);
};
extern struct process process;

/* Reads the options and makes the window. Bad options end the process. */
void process_init(void);

/* Like getenv, but works before libc has been initialised. */
const char *process_variable(const char *name);

/* The name of the plugin's mode that the program was built in. */
const char *process_mode(void);

#endif
