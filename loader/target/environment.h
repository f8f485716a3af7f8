/* The sanitizers' variables. What the user has set stays, and what must hold is appended, since
 * the last value of a key wins. */
#ifndef RETTOKEN_LOADER_TARGET_ENVIRONMENT_H
#define RETTOKEN_LOADER_TARGET_ENVIRONMENT_H

#include "common/options.h"

#include <stdbool.h>

/* How a replay ends after a report. */
enum { REPORTED_STATUS = 99 };

/* What is wrong with RETTOKEN_OPTIONS, or NULL. */
const char *environment_mistake(void);

/* The options as the runtime would read them. */
struct options environment_options(void);

/* A key with its value, in quotes if it needs them. Fails if no quotes will do. */
char *environment_pair(const char *key, const char *value);

/* Appends key=value pairs to a variable. */
void environment_append(const char *name, const char *pairs);

/* Puts pairs before the user's own, which therefore win. */
void environment_set_defaults(const char *name, const char *pairs);

/* Appends pairs to the variables of all sanitizers, and to the runtime's if it knows the keys. */
void environment_force(const char *pairs);

/* Makes every error and fatal signal leave a report in `log_path` plus a process id. */
void environment_for_replay(const char *log_path, bool symbolize, bool leaks);

/* Makes the runtime log its suspects there. */
void environment_log_suspects(const char *path);

#endif
