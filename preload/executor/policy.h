/* Decides how each input is run. */
#ifndef RETTOKEN_EXECUTOR_POLICY_H
#define RETTOKEN_EXECUTOR_POLICY_H

#include "server/shared.h"

/* Whether any run may be wanted by reset. */
bool policy_may_reset(void);
enum executor policy_executor(void);

void policy_forbid_reset(const char *reason);

void policy_note_fork(void);
/* A run that ended well, with so many of its system calls trapped. */
void policy_note_reset(unsigned long traps);
/* A run that took its runner with it. */
void policy_note_lost_runner(const struct cause *cause);

/* Whether the reset run that has just taken so many clock ticks is to be compared with a fork's. */
bool policy_wants_audit(uint64_t ticks);
void policy_note_audit(bool differed);

/* A runner puts back every page that any of its runs has written, so it slows with age. */
struct dirty_growth {
  long first, excess; /* in pages */
};
bool policy_wants_new_runner(struct dirty_growth *growth, long pages_restored);

#endif
