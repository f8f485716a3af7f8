/* Plays afl-fuzz's side of the fork server protocol, to run a program on one input over and over.
 * */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_CLIENT_H
#define RETTOKEN_LOADER_ENGINES_AFL_CLIENT_H

#include "target/invocation.h"

#include <sys/types.h>

/* How long the server gets for each answer. */
enum { AFL_ANSWER_MS = 20 * 1000 };

/* The caller sets the first four fields, and zeroes the rest. */
struct afl_client {
  const struct invocation *invocation;
  const char *sample; /* the input */
  const char *stats;  /* the file that gets the server's counts */
  const char *errors; /* the file that gets the program's stderr */

  const char *input; /* the program's copy of the sample */
  int map, control[2], status[2];
  int on_stdin; /* the descriptor whose offset the program shares, or 0 */
  pid_t server;
  void *counters;
  size_t used; /* bytes of the map */
};

/* Makes the coverage map. Returns false, with errno set, if there is no shared memory for it. */
bool afl_client_open(struct afl_client *client);

/* These two return false if the server ends, or does not answer in time. */
bool afl_client_start(struct afl_client *client);
bool afl_client_run(const struct afl_client *client, int *status);

/* If the server is `well`, waits for it to write its counts and end. Otherwise kills it. */
void afl_client_stop(const struct afl_client *client, bool well);

#endif
