/* Reads the counters of one job's runs from its ledger; see line-tables.h. */
#ifndef RETTOKEN_LOADER_COMMANDS_COVER_LEDGER_H
#define RETTOKEN_LOADER_COMMANDS_COVER_LEDGER_H

#include "commands/cover/modules.h"

struct job_ledger {
  int id;
  struct ledger *memory;
  struct buffer places;   /* where each module that is known so far counts */
  struct buffer start_up; /* of pointers to the nodes that counted before the snapshot */
};

void ledger_open(struct job_ledger *ledger);

/* Call it in the process of the job's server. */
void ledger_announce(const struct job_ledger *ledger);

/* Adds to `nodes` those whose counters are not 0, and clears them. */
void ledger_collect(struct job_ledger *ledger, struct modules *modules, struct buffer *nodes);

#endif
