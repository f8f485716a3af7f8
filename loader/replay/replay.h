/* Runs the program on inputs, several at a time. It gets a copy of each, so it cannot harm them. */
#ifndef RETTOKEN_LOADER_REPLAY_REPLAY_H
#define RETTOKEN_LOADER_REPLAY_REPLAY_H

#include "findings/bypass.h"
#include "replay/input_watch.h"
#include "target/invocation.h"

#include <stddef.h>

enum { LONGEST_REPORT = 1 << 20 };

enum outcome { OUTCOME_FINDING, OUTCOME_CLEAN, OUTCOME_HANG, OUTCOME_EMPTY, OUTCOME_UNREADABLE };

enum replay_kind {
  REPLAY_PLAIN,
  REPLAY_SYMBOLIZED,
  REPLAY_OPPOSITE_FILL, /* these two are plain, but fresh memory gets another fill */
  REPLAY_RARE_FILL,
  REPLAY_MEMCHECK, /* never ends in a finding; Valgrind must be installed */
};

/* The strings are good until the callback returns. */
struct replay {
  const char *input;
  size_t size, tag;
  enum outcome outcome;
  int status;         /* the wait status; for OUTCOME_UNREADABLE an errno value */
  const char *report; /* for OUTCOME_FINDING and OUTCOME_HANG; under Memcheck, all of its output */
  const char *errors; /* the last that the program wrote to stderr */
  const char *suspects;         /* the runtime's log of them */
  struct bypass bypass;         /* as `pool_bypass` had set it */
  unsigned limit, milliseconds; /* how long it was allowed to run, and how long it took */
};

/* Why triage skips an input whose replay had no finding, as a new string. */
char *replay_reason(const struct replay *replay, const struct invocation *invocation);

/* Sets the variables for a replay, in this process. With a `timeout` of 0 the runtime reports none.
 */
void replay_set_environment(const struct invocation *invocation, const char *log_path,
                            enum replay_kind kind, unsigned timeout);

/* Whether the program is given its input as the standard input. */
bool replay_is_on_stdin(const struct invocation *invocation);

struct pool;

/* One pool may be open at a time. */
struct pool *pool_open(const struct invocation *invocation, unsigned jobs, enum replay_kind kind,
                       void (*done)(const struct replay *replay, void *context), void *context);

/* From now on, `watch` learns whether the program touches its input. */
void pool_watch(struct pool *pool, struct input_watch *watch);

/* Sets what the replays that start from now on go past. */
void pool_bypass(struct pool *pool, struct bypass bypass);

/* Replays that start from now on hang after this long, not after the invocation's timeout. */
void pool_limit(struct pool *pool, unsigned milliseconds);

/* Starts a replay, and returns when there is room for another. `tag` is the caller's. */
void pool_submit(struct pool *pool, const char *input, size_t tag);

/* Waits for all replays. The pool can then be used again. */
void pool_drain(struct pool *pool);

#endif
