/* The *instances*, processes of one fuzzer or of two, that make up a campaign on this machine. */
#ifndef RETTOKEN_LOADER_CAMPAIGN_CAMPAIGN_H
#define RETTOKEN_LOADER_CAMPAIGN_CAMPAIGN_H

#include "target/messages.h"
#include "util/arguments.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct instance {
  const struct fuzzer *fuzzer;
  void *state; /* the fuzzer's own */
  const char *name, *folder, *log;
  const char *stats; /* where the runtime counts ignored errors, or NULL */
  struct arguments words;
  pid_t child;      /* 0 unless it runs */
  bool log_trimmed; /* since the child started */
};

struct campaign {
  struct instance *instances; /* the main one first */
  unsigned count, running;
  unsigned duration;    /* in seconds; 0 for no limit */
  const char *suspects; /* the folder, which only mode uninit makes */
  const char *options;  /* for every instance's RETTOKEN_OPTIONS */
  bool ignores;         /* runs go on after some errors */
  uint64_t start;
  struct messages messages; /* the runtime's, from all instances */
  bool failed;              /* an instance ended badly by itself */
  bool stopping;            /* the instances have been told to end */
  int stop_signal;          /* that ended the campaign, or 0 */
};

struct figures {
  double runs, speed, corpus, edges;
  size_t crashes, hangs;
};

/* What follows the end of an instance's process. */
enum sequel { SEQUEL_DONE, SEQUEL_RESTART, SEQUEL_FAILED };

struct fuzzer {
  const char *name;
  /* Whether it has run the seeds at least, so that there is something to triage. */
  bool (*has_results)(const struct instance *instance);
  /* Makes the folder ready, before any instance starts. */
  void (*prepare)(struct instance *instance);
  /* Starts the process, which writes to the descriptor `log`. It must end in order on SIGINT. */
  pid_t (*start)(const struct campaign *campaign, struct instance *instance, int log);
  /* Called about once a second, and at the end. */
  void (*tend)(struct campaign *campaign, struct instance *instance);
  enum sequel (*ended)(struct campaign *campaign, struct instance *instance, int status);
  /* Prints the cause of SEQUEL_FAILED. */
  void (*explain)(const struct instance *instance);
  struct figures (*figures)(const struct instance *instance);
};

/* Starts the instances, and returns when all have ended. Once those of the main one's fuzzer are
 * done, the others are stopped. */
void campaign_run(struct campaign *campaign);

/* For `start`, in the child: adds the campaign's keys to RETTOKEN_OPTIONS. */
void campaign_set_options(const struct campaign *campaign, const struct instance *instance);

/* The campaign's figures so far, as a new string. */
char *campaign_status(const struct campaign *campaign);

#endif
