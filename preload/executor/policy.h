/* Decides how each input is run. */
#ifndef RETTOKEN_EXECUTOR_POLICY_H
#define RETTOKEN_EXECUTOR_POLICY_H

#include "server/shared.h"

/* Whether the options and the program allow for reset at all. */
bool policy_may_reset(void);
/* How the next input is to be run. */
enum executor policy_executor(void);

/* Has all further runs forked. The reason goes to the statistics. */
void policy_forbid_reset(const char *reason);

/* Each run is told to the policy by one of these three. First, one that was forked. */
void policy_note_fork(void);
/* One that was reset, with so many of its system calls trapped. */
void policy_note_reset(unsigned long traps);
/* One that ended its runner. */
void policy_note_lost_runner(const struct cause *cause);

/* Whether the reset run that has just taken so many clock ticks is to be compared with a fork's. */
bool policy_wants_audit(uint64_t ticks);
void policy_note_audit(bool differed);

/* A runner puts back every page that any of its runs has written, so it slows with age. This
 * keeps count, and tells when a new runner would pay for itself. */
struct dirty_growth {
  long fewest; /* pages that any one reset has put back */
  long excess; /* the sum of the pages beyond that */
};
bool policy_wants_new_runner(struct dirty_growth *growth, long pages_restored);

#endif
