/* Compares the bugs with those of an earlier triage, the *baseline*. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_BASELINE_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_BASELINE_H

#include "commands/triage/triage.h"
#include "findings/bugs.h"

/* Turns on the checks without which an earlier bug would only seem fixed. */
void baseline_prepare(const struct bugs *earlier, struct inputs *inputs,
                      struct invocation *invocation);

/* Sets each bug's `novelty`, and adds the fixed ones. An earlier bug counts as fixed only after its
 * own input has been replayed, if that is still there, so this can add other bugs too. `ignore` is
 * the file of places to go past, or NULL. */
void baseline_compare(struct bugs *bugs, const struct bugs *earlier,
                      const struct triage_request *request, const char *ignore);

#endif
