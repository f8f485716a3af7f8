/* The results folder:
 *
 *   bugs.json, bugs.sarif, skipped.txt        of the last triage
 *   KIND-ID/{input, minimized, report.txt}    of each bug; they stay after it is fixed
 *   verdicts/                                 what Memcheck made of each suspect
 */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_RESULTS_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_RESULTS_H

#include "commands/triage/grouping.h"
#include "findings/suspect_inputs.h"

#define SKIPPED_NAME "skipped.txt"

/* Moves the bugs' files there, and points the bugs at them. `skipped` is the file that lists such
 * inputs. With a NULL `folder`, the bugs are left without files. */
void results_keep(const char *folder, struct bugs *bugs,
                  const struct unconfirmed_groups *unconfirmed, const struct invocation *invocation,
                  const char *skipped);

#endif
