/* `rettoken triage`: replay findings, and group them into bugs. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_TRIAGE_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_TRIAGE_H

#include "commands/triage/inputs.h"
#include "target/invocation.h"

/* The exit statuses of triage and fuzz. */
enum {
  STATUS_CLEAN,
  STATUS_BUGS,
  STATUS_TROUBLE,     /* the command could not do its work */
  STATUS_UNCONFIRMED, /* no bug, but some inputs were skipped, or stay unconfirmed */
};

/* `words` are those after "triage", up to a null pointer. */
int triage_command(char **words);

/* The same at the end of a campaign, which has checked its command already. */
int triage_after_campaign(char **words);

enum result_format { FORMAT_TEXT, FORMAT_JSON, FORMAT_SARIF };

/* All that a triage needs, for commands that gather inputs in their own way. Only the first two
 * must be set. */
struct triage_request {
  struct inputs *inputs;
  const struct invocation *invocation; /* completed */
  enum result_format format;
  const char *results;  /* the folder for them, which is made if need be */
  const char *ignore;   /* a value of --ignore */
  const char *baseline; /* an earlier result to compare with */
  const char *tmin;     /* the path of afl-tmin, if inputs are to be minimized */
  unsigned jobs, frames;
  unsigned confirm_seconds;
  unsigned memory_limit_mb; /* or NO_MEMORY_LIMIT; 0 leaves the choice to memory.h */
  bool all_hangs;           /* every hang gets the full time */
  bool timeout_is_chosen;   /* by the user, so --minimize keeps to it */
  bool program_is_named;    /* by the user, so it may not be the campaign's */
  bool command_checked;     /* it is known to read its input */
  bool quiet;               /* leaves out the closing line of totals */
};

struct triage_result {
  size_t bugs, ignored;                 /* those that count, and those at ignored places */
  size_t failing, not_reproduced, slow; /* inputs */
  size_t skipped; /* all that leaves a doubt; it includes the inputs that did not reproduce */
};

/* Replays the inputs, keeps the results, and prints the bugs to stdout. Call `child_init` first. It
 * removes the scratch folder. */
struct triage_result triage_run(const struct triage_request *request);

#endif
