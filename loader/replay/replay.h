/* Runs the program on inputs, several at a time. It gets a copy of each, so it cannot harm them. */
#ifndef RETTOKEN_LOADER_REPLAY_REPLAY_H
#define RETTOKEN_LOADER_REPLAY_REPLAY_H

#include "replay/input_watch.h"
#include "target/invocation.h"

#include <stddef.h>

enum { LONGEST_REPORT = 1 << 20 };

enum ending { ENDING_FINDING, ENDING_CLEAN, ENDING_HANG, ENDING_EMPTY, ENDING_UNREADABLE };

enum manner {
  REPLAY_PLAIN,
  REPLAY_SYMBOLIZED,
  REPLAY_OPPOSITE_FILL, /* these two are plain, but fresh memory gets another fill */
  REPLAY_RARE_FILL,
  REPLAY_MEMCHECK, /* never ends in a finding; Valgrind must be there */
};

/* The strings are good until the callback returns. */
struct replay {
  const char *input;
  size_t size, tag;
  enum ending ending;
  int status;           /* the wait status; for ENDING_UNREADABLE an errno value */
  const char *report;   /* for ENDING_FINDING; under Memcheck, the transcript */
  const char *errors;   /* the last that the program wrote to stderr */
  const char *suspects; /* the runtime's log of them */
};

/* Why a replay without a finding is set apart, as a new string. */
char *replay_reason(const struct replay *replay, const struct recipe *recipe);

struct pool;

/* One pool may be open at a time. */
struct pool *pool_open(const struct recipe *recipe, unsigned jobs, enum manner manner,
                       void (*done)(const struct replay *replay, void *context), void *context);

/* Has `touch` watch the inputs of the replays to come. */
void pool_watch(struct pool *pool, struct touch *touch);

/* Starts a replay, and returns when there is room for another. `tag` is the caller's. */
void pool_submit(struct pool *pool, const char *input, size_t tag);

/* Waits for all replays. The pool can then be used again. */
void pool_drain(struct pool *pool);

#endif
