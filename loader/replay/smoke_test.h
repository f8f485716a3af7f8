/* A smoke test of the user's command. Replays that find nothing prove nothing unless the program
 * loads, and some run touches its input. */
#ifndef RETTOKEN_LOADER_REPLAY_SMOKE_TEST_H
#define RETTOKEN_LOADER_REPLAY_SMOKE_TEST_H

#include "replay/input_watch.h"
#include "replay/replay.h"
#include "target/messages.h"

/* Starts zeroed, but for `invocation`. */
struct smoke_test {
  const struct invocation *invocation;
  struct input_watch watch; /* for `pool_watch` */
  size_t runs;
  size_t unloaded;          /* runs that the dynamic linker ended */
  size_t ignored;           /* runs in which a server has read nothing from its client */
  bool hung;                /* a run timed out, maybe before it came to its input */
  int status;               /* of the last run */
  char *last_words;         /* of the last run, on stderr */
  char failure[64];         /* the kind of error in the last run, or "" */
  struct messages messages; /* the runtime's */
};

/* Counts a replay. Its pool must have been given `watch`. */
void smoke_test_count(struct smoke_test *smoke, const struct replay *replay);

/* Replays one input, only to count it. */
void smoke_test_try(struct smoke_test *smoke, const char *input);

/* Whether the runs so far show that the program loads and touches its input. */
bool smoke_test_passed(const struct smoke_test *smoke);

/* The cause and the remedy if the command checks nothing; NULL if it does, or may. It can make
 * further runs to be sure. */
const char *smoke_test_complaint(struct smoke_test *smoke);

#endif
