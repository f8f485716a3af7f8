/* The instances of afl-fuzz that make up a campaign on this machine. */
#ifndef RETTOKEN_LOADER_ENGINES_AFL_CAMPAIGN_H
#define RETTOKEN_LOADER_ENGINES_AFL_CAMPAIGN_H

#include "target/messages.h"
#include "util/arguments.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct instance {
  const char *name, *folder, *log;
  const char *tmpdir; /* its share of AFL_TMPDIR, or NULL */
  struct arguments words;
  pid_t child; /* 0 unless it runs */
};

struct campaign {
  struct instance *instances; /* the main one first */
  unsigned count, running;
  unsigned duration;    /* in seconds; 0 for no limit */
  const char *suspects; /* the folder, which only mode uninit makes */
  uint64_t start;
  struct messages messages; /* the runtime's, from all instances */
  bool failed;              /* an instance ended badly by itself */
  int stop_signal;          /* that ended the campaign, or 0 */
};

/* Starts the instances, and returns when all have ended. */
void campaign_run(struct campaign *campaign);

/* The campaign's figures so far, as a new string. */
char *campaign_status(const struct campaign *campaign);

#endif
