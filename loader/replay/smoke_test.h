/* Decides from replays whether a command checks anything: the program has to load, and some run
 * has to touch its input. */
#ifndef RETTOKEN_LOADER_REPLAY_SMOKE_TEST_H
#define RETTOKEN_LOADER_REPLAY_SMOKE_TEST_H

#include "replay/input_watch.h"
#include "replay/replay.h"
#include "target/messages.h"

/* Starts zeroed, but for `recipe`. */
struct probe {
  const struct recipe *recipe;
  struct touch touch; /* for `pool_watch` */
  size_t runs;
  size_t unloaded;          /* runs that the dynamic linker ended */
  bool hung;                /* such a run might have come to its input later */
  int status;               /* of the last run */
  char *last_words;         /* of the last run, on stderr */
  char failure[64];         /* the kind of error in the last run, or "" */
  struct messages messages; /* the runtime's */
};

/* Takes a replay of a pool that has `touch`. */
void probe_count(struct probe *probe, const struct replay *replay);

/* Replays one input, only to count it. */
void probe_try(struct probe *probe, const char *input);

/* Whether the runs so far show that the program loads and touches its input. */
bool probe_is_content(const struct probe *probe);

/* The cause and the remedy if the command checks nothing; NULL if it does, or may. It can make
 * further runs to be sure. */
const char *probe_complaint(struct probe *probe);

#endif
