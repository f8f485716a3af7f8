/* Calls on /dev/null, where a fuzzer sends the program's output. */
#ifndef RETTOKEN_EXECUTOR_SHORTCUTS_NULL_H
#define RETTOKEN_EXECUTOR_SHORTCUTS_NULL_H

#include "executor/syscalls/rule.h"

void null_prepare(void);
long null_take_call(const struct call *call);

#endif
