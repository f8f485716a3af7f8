/* The reports that the runtime keeps in a campaign, of errors that a replay may not show again:
 *
 *   reports/NAME.txt      the report, without symbols
 *   reports/NAME.input    its input, if that was known
 *   reports/NAME.build    which build made it; the first triage adds this
 */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_KEPT_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_KEPT_H

#include "commands/triage/grouping.h"

#define KEPT_FOLDER "reports"

struct kept {
  const struct arguments *reports; /* the paths of the .txt files */
  const struct invocation *invocation;
  const char *ignore; /* the file of places to go past, or NULL */
  bool named;         /* the user named the program, so it may not be the campaign's */
  unsigned jobs;
  void (*set_aside)(const char *report, const char *reason, void *context);
  void *context;
};

/* Adds the bugs that only these reports show, once `bugs` is complete otherwise. A report that
 * says nothing about the present build is set aside. */
void kept_add_bugs(const struct kept *kept, struct bugs *bugs);

#endif
