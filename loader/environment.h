/* The sanitizers' variables. What the user has set stays, and what must hold is appended, since
 * the last value of a key wins. */
#ifndef RETTOKEN_LOADER_ENVIRONMENT_H
#define RETTOKEN_LOADER_ENVIRONMENT_H

#include "common/options.h"

#include <stdbool.h>

/* How a replay ends after a report. */
enum { REPORTED_STATUS = 99 };

/* What is wrong with RETTOKEN_OPTIONS, or NULL. */
const char *environment_mistake(void);

/* The options as the runtime would read them. */
struct options environment_options(void);

/* Appends key=value pairs to a variable. */
void environment_append(const char *name, const char *pairs);

/* Makes every error end in a signal, at the least cost, in the words that AFL's tools insist on. */
void environment_for_fuzzer(void);

/* Makes every error and fatal signal leave a report in `log_path` plus a process id. */
void environment_for_replay(const char *log_path, bool symbolize, bool leaks);

/* Makes the runtime log its suspects there. */
void environment_log_suspects(const char *path);

#endif
