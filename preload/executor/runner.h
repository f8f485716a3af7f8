/* A runner's side of the protocol. Answering the fuzzer itself saves each run two switches of
 * process; the server sleeps until the runner or the proxy ends. */
#ifndef RETTOKEN_EXECUTOR_RUNNER_H
#define RETTOKEN_EXECUTOR_RUNNER_H

#include "server/shared.h"

/* Ends the run's RUN_ACTIVE. Does not return if the run has been killed. */
void runner_finish_run(enum run_state next);

/* Counts a run and sends its status, or that of a crash if it has reported an error.
 *
 * If the caller is a runner that will be `ready_soon`, the fuzzer gets the next run's pid too. Its
 * timeout then counts from its request, whatever this process is still busy with. */
void runner_answer(enum executor executor, int status, bool ready_soon);

/* Waits for the next input. Ends the process if the server should take over. */
void runner_take_request(enum executor executor, bool deliver_input);

#endif
