/* Follows a run into the programs that it executes. Each gets the runtime preloaded, and a variable
 * that tells it whose journal to write to. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_PROGRAMS_H
#define RETTOKEN_EXECUTOR_DISCARD_PROGRAMS_H

#include "executor/discard/changes.h"

/* Its value is the process id of the keeper. */
#define KEEPER_VARIABLE "__RETTOKEN_KEEPER"

/* Finds the runtime's file. Call before the program can change its folder. */
void programs_prepare(void);

/* Makes a call that starts a thread or a process. */
long programs_clone(struct call *call);

/* Makes a call of execve or execveat, whose argument `index` is the environment. */
long programs_execute(struct call *call, struct name name, int index);

#endif
