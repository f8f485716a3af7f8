/* Sees to it that a run in which an error was reported counts as a crash, however the run ends.
 *
 * The reporting process kills itself, but that is not always enough: it may be a child of the run,
 * or another of its threads may execute a program or exit by a raw system call first. So the error
 * is also noted in the shared state, for whoever answers the fuzzer. */
#ifndef RETTOKEN_SERVER_VERDICT_H
#define RETTOKEN_SERVER_VERDICT_H

#include <stdbool.h>

/* The known errors that the current run has gone past. A persistent loop clears it for each input.
 */
extern unsigned long verdict_ignored_errors;

/* Call in the server, at the snapshot. */
void verdict_prepare(void);

/* Whether this process is a run, as opposed to the server or a process that a run has started. */
bool verdict_is_run(void);

/* Whether it is the current run, or descends from it. */
bool verdict_is_part_of_run(void);

/* Call at the start of a report. A process that has outlived its run blames no later one. */
void verdict_note_error(void);

/* The wait status that the fuzzer is to get for a run that ended with `status`. Call once a run. */
int verdict_take(int status);

#endif
