/* With *cmplog*, afl-fuzz starts a second fork server that logs the operands of comparisons, and
 * tries those in the input. The runtime serves that from the same program, so it is `-c 0`. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_CMPLOG_CHOICE_H
#define RETTOKEN_LOADER_ENGINES_AFL_CMPLOG_CHOICE_H

#include "engines/afl/plan.h"

/* The word that `rettoken fuzz` adds for it. */
#define CMPLOG_OPTION "-c0"

/* Fails if --cmplog or the user's own -c will not do. */
void cmplog_check(const struct afl_plan *plan);

/* Whether to add CMPLOG_OPTION for the instance with that index. */
bool cmplog_is_wanted(const struct afl_plan *plan, unsigned index);

/* Whether the log of an afl-fuzz that has failed puts that down to the second server. */
bool cmplog_has_failed(const char *log);

#endif
