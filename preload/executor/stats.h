/* The file that stats=FILE names. */
#ifndef RETTOKEN_EXECUTOR_STATS_H
#define RETTOKEN_EXECUTOR_STATS_H

#include "server/shared.h"

/* Counts a run that was not reset. */
void stats_note_not_reset(const struct cause *cause);

/* Ends the process if the file cannot be made. */
void stats_open(void);

void stats_write(void);

/* They time a run. Each run's end writes the file, since a fuzzer ends its server with SIGKILL. */
void stats_begin_run(void);
void stats_end_run(int wait_status, bool was_cut);

#endif
