/* Says what cost a run its reset, for the statistics and for `rettoken doctor`. */
#ifndef RETTOKEN_EXECUTOR_SYSCALLS_CAUSE_H
#define RETTOKEN_EXECUTOR_SYSCALLS_CAUSE_H

#include "executor/syscalls/rule.h"
#include "server/shared.h"

/* Names the call, the file that it works on, and the executable or library that made it. Call it
 * from the thread that is making the call. */
void cause_of_call(struct cause *cause, const struct call *call);

struct cause cause_named(const char *reason);

#endif
