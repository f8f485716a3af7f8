/* Plays afl-fuzz's side of the fork server protocol, to run a program on inputs without a fuzzer.
 */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_CLIENT_H
#define RETTOKEN_LOADER_ENGINES_AFL_CLIENT_H

#include "target/invocation.h"

#include <stdint.h>
#include <sys/types.h>

/* How long the server gets for each answer. */
enum { AFL_ANSWER_MS = 20 * 1000 };

/* The caller sets the fields up to the blank line, and zeroes the rest. */
struct afl_client {
  const struct invocation *invocation;
  const char *sample; /* the input */
  const char *stats;  /* the file that gets the server's counts, or NULL */
  const char *errors; /* the file that gets the program's stderr, or NULL */
  const char *folder; /* for the program's copy of the input; NULL for the scratch folder */
  /* Sets the program's options, in its process. NULL stands for those of afl-fuzz. */
  void (*prepare)(const void *context);
  const void *context;

  const char *input; /* that copy */
  int map, control[2], status[2];
  int on_stdin; /* the descriptor whose offset the program shares, or 0 */
  pid_t server;
  void *counters;
  size_t used; /* bytes of the map */
  int memory;  /* the segment that is offered for inputs */
  struct afl_input *shared;
  size_t room;  /* for an input there */
  bool sharing; /* the server has taken the offer */
  pid_t run;    /* whom to kill at a timeout; 0 until the server has said */
  bool killed;  /* the last run was */
};

/* Makes the coverage map. Returns false, with errno set, if there is no shared memory for it. */
bool afl_client_open(struct afl_client *client);

/* The same for memory that takes inputs of up to `room` bytes. Call it while no server runs. */
bool afl_client_share_inputs(struct afl_client *client, size_t room);

/* These two wait for the server, and return false if it ends or does not answer in time. */
bool afl_client_start(struct afl_client *client);
bool afl_client_run(struct afl_client *client, int *status);

/* The steps of those, for several servers at once. Wait until `status[0]` is readable before
 * `afl_client_greet` and `afl_client_collect`. */
enum afl_answer { AFL_SERVER_GONE, AFL_RUN_GOES_ON, AFL_RUN_ENDED };
void afl_client_launch(struct afl_client *client);
bool afl_client_greet(struct afl_client *client);
/* Starts a run of `sample`. Returns why that cannot be read, as an errno value, or 0. EFBIG means
 * that it needs more `room`. */
int afl_client_request(struct afl_client *client);
enum afl_answer afl_client_collect(struct afl_client *client, int *status);
/* Ends the run, whose status is still to be collected. */
void afl_client_kill_run(struct afl_client *client);

/* If the server is `well`, waits for it to write its counts and end. Otherwise kills it. Another
 * may be started then. */
void afl_client_stop(struct afl_client *client, bool well);

#endif
