/* The count of what became of the inputs, and the remarks on those that show no bug. */
#ifndef RETTOKEN_LOADER_COMMANDS_TRIAGE_TALLY_H
#define RETTOKEN_LOADER_COMMANDS_TRIAGE_TALLY_H

#include "findings/bugs.h"
#include "findings/suspect_inputs.h"

#include <stdio.h>

#define SKIPPED_NAME "skipped.txt"

enum remark {
  REMARK_CLEAN,
  REMARK_HANG,
  REMARK_EMPTY,
  REMARK_UNREADABLE,
  REMARK_SLOW,
  REMARK_REPORT, /* a kept report that cannot be used */
  REMARK_KINDS
};

struct tally {
  size_t inputs, failing;
  size_t skipped; /* inputs, reports and suspects that leave a doubt */
  size_t remarks[REMARK_KINDS];

  const char *results;
  FILE *list;
};

/* `results` is the folder that will get the list of remarks, or NULL. */
struct tally tally_open(const char *results);

/* These put a remark on the list. The first few of each kind go to stderr too. */
void tally_skip(struct tally *tally, enum remark remark, const char *path, const char *reason);
void tally_slow(struct tally *tally, const char *input, const char *reason);

void tally_unconfirmed(struct tally *tally, const struct suspect_input *item);

/* Returns the scratch file that holds the list. */
const char *tally_close(struct tally *tally);

/* The closing line. */
void tally_print(FILE *out, const struct tally *tally, const struct bugs *bugs,
                 const struct suspect_inputs *suspect_inputs);

#endif
