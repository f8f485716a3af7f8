/* Finds the report that a replay has left. Reports go to files, since a program may close stderr,
 * flood it, or echo its input there. */
#ifndef RETTOKEN_LOADER_REPLAY_REPORTS_H
#define RETTOKEN_LOADER_REPLAY_REPORTS_H

#include <stdbool.h>

/* Each process adds a dot and its id to this. */
#define LOG_NAME "rettoken-report"

/* These give a new string, or NULL. The first takes the best of the reports in a folder. */
char *report_in_logs(const char *folder);

/* The report of a run that left none in the logs, by its wait status and its stderr. What is taken
 * from `errors` is cut off there. */
char *report_of_ending(const char *folder, int status, char *errors);

bool report_is_timeout(const char *report);

#endif
