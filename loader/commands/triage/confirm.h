/* Decides for each input with suspects whether it has a real error, by the cheapest means that can:
 *
 *   1. a verdict in the cache;
 *   2. for a weak suspect, replays under two other fills: if it goes away, its bytes were data that
 *      equalled the fill by coincidence;
 *   3. Memcheck.
 */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_CONFIRM_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_CONFIRM_H

#include "commands/triage/grouping.h"
#include "findings/suspect_inputs.h"

struct confirm_request {
  struct suspect_inputs *suspect_inputs;
  struct bugs *bugs; /* gets the confirmed errors */
  const struct invocation *invocation;
  const char *results; /* the results folder, or NULL */
  unsigned jobs;
  unsigned seconds; /* after which Memcheck is not started again; 0 for no limit */
};

/* Leaves no input in the state SUSPECT_OPEN. Returns how many stay unconfirmed for lack of time. */
size_t confirm_suspects(const struct confirm_request *request);

#endif
