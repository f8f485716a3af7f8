/* AFL++ 5's way to start and end a run without the pipes: one word in the coverage map's segment.
 * It serves for as long as runs end well and keep one pid. */
#ifndef RETTOKEN_ENGINES_AFL_FUTEX_H
#define RETTOKEN_ENGINES_AFL_FUTEX_H

#include "common/range.h"

/* Call with the segment, as it is attached. */
void afl_futex_find(struct range segment);
/* Whether the fuzzer offers it, in a place that the counters leave alone. */
bool afl_futex_is_usable(size_t map_size);

/* Call after a request on the pipe, before the pid is sent. */
void afl_futex_begin(void);

/* Ends a run without a status. False if the fuzzer needs one: for a crash, or after a timeout. */
bool afl_futex_end_well(int wait_status);
/* Call when a status has been sent on the pipe. The next request comes that way too. */
void afl_futex_end_with_status(void);

/* Waits for the next request. False if the fuzzer has taken the last run for a timeout after all,
 * or has gone. */
bool afl_futex_await_request(void);

#endif
