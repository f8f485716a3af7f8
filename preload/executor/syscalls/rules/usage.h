/* A forked run's use of the processor counts from nothing, and so must a reset run's. */
#ifndef RETTOKEN_EXECUTOR_SYSCALLS_RULES_USAGE_H
#define RETTOKEN_EXECUTOR_SYSCALLS_RULES_USAGE_H

#include <sys/resource.h>

/* What the runner had used before the run under way. */
struct earlier_usage {
  struct rusage process, main_thread;
};

/* In memory that a reset leaves alone. */
extern const struct earlier_usage *earlier_usage;

#endif
