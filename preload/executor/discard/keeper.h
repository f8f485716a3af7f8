/* A keeper is a small process that sleeps until a fork server, or a run without one, has ended. It
 * then takes back the changes that are still in the journal. Fuzzers end their servers with SIGKILL
 * in the middle of a run, so nothing else could. */
#ifndef RETTOKEN_EXECUTOR_DISCARD_KEEPER_H
#define RETTOKEN_EXECUTOR_DISCARD_KEEPER_H

#include <stdbool.h>

/* Makes this process an owner in the journal, with a keeper. Ends the process on failure. */
void keeper_start(void);

/* For a program that a run has executed: shares the owner that has this keeper, if there is one. */
void keeper_join(int keeper);

#endif
