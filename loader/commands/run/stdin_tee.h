/* Gives our standard input to two runs in turn. A file is wound back. Anything else is passed on
 * through a pipe and recorded, since waiting for its end could take for ever. */
#ifndef RETTOKEN_LOADER_COMMANDS_RUN_STDIN_TEE_H
#define RETTOKEN_LOADER_COMMANDS_RUN_STDIN_TEE_H

#include <sys/types.h>

/* Starts zeroed. */
struct stdin_tee {
  unsigned runs;
  off_t start; /* negative if the input cannot be wound back */
  int record;
  pid_t copier;
};

/* A descriptor for the next run to read, which the caller closes. */
int stdin_tee_begin(struct stdin_tee *tee);

/* Call it when that run has ended. */
void stdin_tee_end(struct stdin_tee *tee);

#endif
