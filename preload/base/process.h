/* The runtime's global state, in three parts by how long each holds. All of it is private memory,
 * so a reset or a fork takes it back to what it was at the snapshot. */
#ifndef RETTOKEN_BASE_PROCESS_H
#define RETTOKEN_BASE_PROCESS_H

#include "base/hits.h"

#include <stdbool.h>

/* The resources that a run has used, by which the fork server chooses a mode and a heap limit. It
 * lies in memory that the server shares. */
struct usage {
  unsigned long operations;  /* of the tree; counted only while sampling */
  unsigned long small_bytes; /* of heap that was poisoned; likewise */
  unsigned long heap_peak;   /* in bytes; noted only beyond the first tier */
};

/* Each field is set once, as the runtime or a mode starts. That may be in a call of malloc, before
 * any constructor. */
struct process {
  bool ready;
  bool fuzzed;                                /* it runs under a fuzzer that is another process */
  bool by_libfuzzer;                          /* it is a harness, and libFuzzer is to run it */
  bool fills, under_memcheck;                 /* in mode uninit */
  struct hits *hits;                          /* likewise */
  struct usage *usage;                        /* NULL without a fork server */
  unsigned long branches, branches_unpatched; /* of code with software coverage */
};
extern struct process process;

/* What the runtime has learnt about the program so far. A flag is set, and never cleared. */
struct traits {
  unsigned unit_flags;      /* the RETTOKEN_UNIT flags of all objects that have been loaded */
  bool has_signal_handlers; /* the program has installed some */
  bool has_coroutines;      /* it has called makecontext */
  bool has_fork_handlers;   /* it has called pthread_atfork */
  bool may_have_filter;     /* it may have confined itself with seccomp */
  bool has_guard_pages;     /* it has closed some of its globals or its heap with mprotect */
  bool has_shared_memory;   /* it has mapped some that it can write */
};
extern struct traits traits;

/* What may differ from one run to the next. */
struct this_run {
  bool by_reset; /* a runner runs it, so most of its pages were faulted in by earlier runs */
  bool sampling; /* it counts its `usage`, for the choice of mode */
  bool failed;   /* under a fuzzer: an error has been found, so it must end as a crash */
  /* In a runner: ends the run as this signal would, but spares the process. It returns if it
   * cannot. The caller may have changed the signal mask and the action for SIGABRT, but nothing
   * else. */
  void (*end_by_signal)(int number);
};
extern struct this_run this_run;

static inline void process_count_operation(void) {
  if (__builtin_expect(this_run.sampling, 0)) process.usage->operations++;
}

/* Reads the options and makes the window. Bad options end the process. */
void process_init(void);

/* Whether a harness with this command line is to be run by libFuzzer. It works before libc has been
 * initialised. engines/libfuzzer/choice.c defines it. */
bool libfuzzer_is_asked_for(char *const *argv);

/* Like getenv, but works before libc has been initialised. */
const char *process_variable(const char *name);

#endif
