/* What the server and its children share. A reset puts private memory back, so whatever changes
 * after the snapshot lives here or in another shared mapping. */
#ifndef RETTOKEN_SERVER_SHARED_H
#define RETTOKEN_SERVER_SHARED_H

#include "base/process.h"
#include "base/sys.h"
#include "modes.h"

enum executor { BY_FORK, BY_RESET, BY_LOOP };

/* Who owes the fuzzer an answer, when there is a runner. */
enum run_state {
  RUN_NONE,      /* nobody: the next request has not been read */
  RUN_REQUESTED, /* the runner has read a request, and leaves it to the server */
  RUN_ACTIVE,    /* the runner; should it end, the server */
  RUN_KILLED,    /* the server, because the proxy was killed */
  RUN_TO_AUDIT,  /* the server, which is to compare the finished run with a fork's */
};

/* Why a run was not reset. */
struct cause {
  char name[24];    /* one word: a system call, "crash" and so on; empty if there is none */
  char detail[232]; /* of a system call: its file, and the code that made it */
};

struct outcome {
  int status;
  uint64_t coverage; /* a hash of the map */
};

struct shared_state {
  uint32_t run_state; /* leaves RUN_ACTIVE only by compare-and-swap */
  int proxy;          /* 0 if there is none */
  bool greeted, shared_input;
  bool failed;         /* an error has been reported in the current run */
  bool clock_was_read; /* by a run, after the start-up had read it too */
  size_t map_size;
  const char *snapshot; /* where it was taken */

  struct outcome audited;
  struct cause retired; /* of the runner under way */

  struct counts {
    unsigned long executions, by[BY_LOOP + 1];
    unsigned long runners, audits;
    unsigned long mode_switches, tier_changes, suspects;
  } counts;
  struct tally {
    struct cause first; /* of those with its name */
    unsigned long count;
  } not_reset[16];
  char fallback[320]; /* why runs are forked though reset was wanted; empty if they are not */

  struct policy_state {
    long credit;
    unsigned long forks_left, next_backoff, next_audit;
    unsigned mismatches;
    uint64_t usual_ticks;
    bool never;
  } policy;

  struct usage usage;
  unsigned tiers_up; /* from the first heap tier, in the last run */

  struct variants_state {
    unsigned available; /* a bit for each mode */
    enum mode current, wanted;
  } variants;

  struct sampling_state {
    unsigned long runs_to_skip, gap; /* the gap is in units of the option sample_every */
    unsigned long runs, edges;       /* of the sample so far */
    double operations_per_edge;      /* 0 if unknown */
    uint64_t began, usual_ticks, ticks_at_choice;
    unsigned settling; /* runs until the pace after a switch is known */
  } sampling;

  struct input_state {
    uint64_t inode;
    size_t size;
  } input;
  size_t stats_size;
  struct message_history messages;
};
extern struct shared_state *shared;

#endif
