/* Knows which system calls change files, and where their arguments are. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_CALLS_H
#define RETTOKEN_EXECUTOR_DISCARD_CALLS_H

#include "executor/syscalls/rule.h"

long discard_take_call(struct call *call);

#endif
