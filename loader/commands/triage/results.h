/* The results folder:
 *
 *   bugs.json, bugs.sarif, skipped.txt                   of the last triage
 *   KIND-ID/{input, minimized, report.txt, reproduce}    of each bug; they stay after it is fixed
 *   verdicts/                                            what Memcheck made of each suspect
 */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_RESULTS_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_RESULTS_H

#include "commands/triage/triage.h"
#include "findings/bugs.h"
#include "findings/suspect_inputs.h"

struct results {
  const struct triage_request *request;
  struct bugs *bugs;
  const struct unconfirmed_groups *unconfirmed;
};

/* Writes all of it, and points the bugs at their files. `skipped` is the file that lists such
 * inputs. If the request names no folder, the bugs are left without files. */
void results_keep(const struct results *results, const char *skipped);

/* Writes bugs.json and bugs.sarif again. */
void results_write_lists(const struct results *results);

/* The folder of one bug, or NULL. */
const char *results_folder_of(const struct results *results, const struct bug *bug);

#endif
