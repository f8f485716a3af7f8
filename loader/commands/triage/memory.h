/* The memory limit of replays. A run that goes past it is a bug of the kind out-of-memory. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_MEMORY_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_MEMORY_H

#include "commands/triage/triage.h"

/* Puts the limit into the environment. It is the first that is set of the request's, the
 * environment's and the campaign's, or else a default. */
void memory_limit_apply(const struct triage_request *request);

#endif
