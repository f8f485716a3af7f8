/* Recovers a campaign's command from what afl-fuzz recorded in its folder. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_RECOVER_H
#define RETTOKEN_LOADER_ENGINES_AFL_RECOVER_H

#include "target/invocation.h"

/* Fills in what afl-fuzz recorded in the instance's folder. Fails if that is no command.
 * The variables that the campaign gave the program go into our environment. */
void invocation_recover(struct invocation *invocation, const char *instance);

/* How many milliseconds the instance allowed a run; 0 if that is unknown. */
unsigned instance_timeout(const char *instance);

/* The names of the variables that it gave the program. */
struct arguments instance_variable_names(const char *instance);

/* Sets the variables of a value of AFL_TARGET_ENV, such as "A=1 B='x y'". It may be NULL. */
void invocation_set_variables(const char *assignments);

#endif
