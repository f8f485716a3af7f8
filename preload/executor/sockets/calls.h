/* The layer's functions for system calls, and what they all need. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_CALLS_H
#define RETTOKEN_EXECUTOR_SOCKETS_CALLS_H

#include "base/sys.h"
#include "executor/syscalls/rule.h"

#include <errno.h>

#define CALL(name, function) long function(struct call *call);
#include "executor/sockets/calls.def"
#undef CALL

/* Hands a call to whatever lies below the layer. */
long pass_on(struct call *call);
/* The same for one that is made up, on behalf of the program's call `origin`. */
#define PASS_ON(origin, name, ...)                                                                 \
  pass_on(&(struct call){.number = SYS_##name, .argument = {__VA_ARGS__}, .pc = (origin)->pc})

/* Whether the program has yet to wait for its client for the first time. */
extern bool in_start_up;

#endif
