/* Lets a tracer watch each run from outside. Such runs are always forked. */
#ifndef RETTOKEN_EXECUTOR_OBSERVER_H
#define RETTOKEN_EXECUTOR_OBSERVER_H

#include "common/text.h"

/* All are called in the parent. */
struct observer {
  void (*prepare)(void);        /* at the snapshot */
  void (*attach)(int child);    /* the child waits until this has returned */
  void (*follow)(int lifeline); /* returns when the child ends, or nobody reads that pipe */
  void (*detach)(void);         /* the child has ended; the fuzzer reads the map next */
  void (*add_stats)(struct text *text);
};

/* NULL if there is none. */
extern const struct observer *observer;

/* Call before the server starts. */
void observer_install(const struct observer *wanted);

/* Call on both sides of a fork, with its result. Returns once the observer is attached. */
void observer_meet(int child);

/* Call when the child has ended. */
void observer_part(void);

/* For a run without a server. Returns in an observed child; the parent ends as the child does. */
void observer_run_once(void);

#endif
