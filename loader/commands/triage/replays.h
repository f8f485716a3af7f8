/* Replays a triage's inputs, and decides what each has shown. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_REPLAYS_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_REPLAYS_H

#include "commands/triage/tally.h"
#include "commands/triage/triage.h"

struct replays {
  const struct triage_request *request;
  const char *ignore; /* the file of places to go past, or NULL */
  struct bugs *bugs;
  struct tally *tally;
  struct suspect_inputs suspect_inputs; /* starts zeroed */
};

/* Leaves the bugs identified and the suspects settled. Fails if the command checks nothing. */
void replays_run(struct replays *replays);

#endif
