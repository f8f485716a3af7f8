/* The known bugs that a triage goes past. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_IGNORING_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_IGNORING_H

#include "commands/triage/triage.h"
#include "findings/bugs.h"

/* Both are NULL if nothing is ignored. */
struct ignoring {
  const char *lines;
  const char *file; /* in the scratch folder */
};

/* Joins the lists of the request, the campaign and the environment. It takes the last out of the
 * environment, since only some replays are to go past errors. */
struct ignoring ignoring_gather(const struct triage_request *request);

/* Sets `ignored` in the bugs whose places are listed. */
void ignoring_mark(const struct ignoring *ignoring, struct bugs *bugs);

#endif
