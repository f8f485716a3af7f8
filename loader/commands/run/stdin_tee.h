/* Gives our standard input to two runs in turn. A file is wound back. Anything else is passed on
 * through a pipe and recorded, since waiting for its end could take for ever. */
#ifndef RETTOKEN_LOADER_COMMANDS_RUN_STDIN_TEE_H
#define RETTOKEN_LOADER_COMMANDS_RUN_STDIN_TEE_H

#include <sys/types.h>

/* Starts zeroed. */
struct feed {
  unsigned runs;
  off_t start; /* negative if the input cannot be wound back */
  int record;
  pid_t feeder;
};

/* A descriptor for the next run to read, which the caller closes. */
int feed_begin(struct feed *feed);

/* Call it when that run has ended. */
void feed_end(struct feed *feed);

#endif
