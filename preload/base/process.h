/* What is true of the whole process. Set once, perhaps from a malloc before any constructor. */
#ifndef RETTOKEN_BASE_PROCESS_H
#define RETTOKEN_BASE_PROCESS_H

#include "base/hits.h"

#include <stdbool.h>

/* What a run has needed. It lies in memory that the fork server shares. */
struct usage {
  unsigned long operations;  /* of the tree; counted only while sampling */
  unsigned long small_bytes; /* of heap that was poisoned; likewise */
  unsigned long heap_peak;   /* in bytes; noted only beyond the first tier */
};

struct process {
  bool ready;
  bool fuzzed; /* it runs under a fuzzer */
  bool failed; /* under a fuzzer: an error has been found, so it must end as a crash */
  bool has_avx2;
  bool has_signal_handlers; /* the program has installed some */
  bool has_coroutines;      /* it has called makecontext */
  bool has_fork_handlers;
  bool has_shared_memory; /* it has mapped some that it can write */
  bool sampling;
  bool fills, under_memcheck; /* in mode uninit */
  struct hits *hits;          /* likewise */
  bool resets;                /* its pages are those of the last run, so few are new */
  struct usage *usage;        /* NULL without a fork server */
  unsigned unit_flags;        /* the RETTOKEN_UNIT flags of all objects loaded so far */
  unsigned long branches, branches_unpatched; /* of code with software coverage */
  /* If set, called before a report is made; it need not return. */
  void (*before_report)(void);
};
extern struct process process;

static inline void process_count_operation(void) {
  if (__builtin_expect(process.sampling, 0)) process.usage->operations++;
}

/* Reads the options and makes the window. Bad options end the process. */
void process_init(void);

/* Like getenv, but works before libc has been initialised. */
const char *process_variable(const char *name);

/* The name of the plugin's mode that the program was built in. */
const char *process_mode(void);

#endif
