/* Many programs set handlers for SIGINT and its kin in every run, and never get those signals. A
 * run cannot cause one while the kernel lags, so until then the actions are only noted. */
#ifndef RETTOKEN_EXECUTOR_SHORTCUTS_ACTIONS_H
#define RETTOKEN_EXECUTOR_SHORTCUTS_ACTIONS_H

#include "executor/syscalls/rule.h"

void actions_prepare(void);
/* These two are for a call of rt_sigaction. */
long actions_take_call(const struct call *call);
bool actions_concern(const struct call *call);
void actions_set_really(void);

#endif
