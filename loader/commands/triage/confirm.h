/* Settles a triage's cases, by the cheapest means that can:
 *
 *   1. a verdict that was kept;
 *   2. for a weak case, replays under two fills: bytes that equal one by coincidence differ from
 *      the other;
 *   3. Memcheck.
 */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_CONFIRM_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_CONFIRM_H

#include "commands/triage/grouping.h"
#include "findings/suspect_inputs.h"

struct batch {
  struct cases *cases;
  struct bugs *bugs; /* gets the confirmed uses */
  const struct recipe *recipe;
  const char *results; /* the results folder, or NULL */
  unsigned jobs;
  unsigned seconds; /* after which Memcheck is not started again; 0 for no limit */
};

/* Leaves no case open. Returns how many were left unconfirmed for lack of time. */
size_t batch_confirm(const struct batch *batch);

#endif
