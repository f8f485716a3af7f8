/* Buffers small files for a run that reads and writes them a few bytes at a time, as libraries do
 * that bypass stdio. The descriptors are real, but the kernel's offsets and the last writes lag. */
#ifndef RETTOKEN_EXECUTOR_SHORTCUTS_STREAMS_H
#define RETTOKEN_EXECUTOR_SHORTCUTS_STREAMS_H

#include "executor/syscalls/rule.h"

/* Call at the snapshot. False if there is no memory. */
bool streams_prepare(void);

/* Returns the call's result, or CALL_REFUSED. */
long streams_take_call(const struct call *call);

bool streams_are_open(void);

/* Brings the kernel up to date. Call before anything that could notice the lag. */
void streams_close(void);

#endif
