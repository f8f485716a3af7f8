/* What the server and its children share. A reset puts private memory back, so whatever changes
 * after the snapshot lives here or in another shared mapping. */
#ifndef RETTOKEN_SERVER_SHARED_H
#define RETTOKEN_SERVER_SHARED_H

#include "base/engine.h"
#include "base/process.h"
#include "base/sys.h"
#include "modes.h"

/* The ways to run an input: in a new child, or in a runner that is reset or has its own loop. */
enum executor { BY_FORK, BY_RESET, BY_LOOP };

/* The fuzzer must get exactly one status for each request, although the runner may end at any
 * moment. This state says who is to send it. */
enum run_state {
  RUN_NONE,      /* nobody: the next request has not been read */
  RUN_REQUESTED, /* the runner has read a request, and leaves it to the server */
  RUN_ACTIVE,    /* the runner; should it end, the server */
  RUN_KILLED,    /* the server, because the proxy was killed */
  RUN_TO_AUDIT,  /* the server, which is to compare the finished run with a fork's */
};

/* How a run ended. */
enum run_end { RUN_NORMAL, RUN_CRASHED, RUN_TIMED_OUT, RUN_CUT_SHORT };

/* Why a run was not reset. */
struct cause {
  char name[24];    /* one word: a system call, "crash" and so on; empty if there is none */
  char detail[232]; /* of a system call: its file, and the code that made it */
};

/* What an audit compares. */
struct outcome {
  int status;
  uint64_t coverage; /* a hash of the map */
};

struct shared_state {
  uint32_t run_state;  /* leaves RUN_ACTIVE only by compare-and-swap */
  bool greeted;        /* the handshake is done */
  bool shared_input;   /* inputs come in the fuzzer's memory, not in its file */
  bool failed;         /* an error has been reported in the current run */
  bool clock_was_read; /* by a run, after the start-up had read it too */
  size_t map_size;
  struct conversation conversation;
  int proxies[2];       /* their pids; 0 for one that is missing */
  unsigned turn;        /* which of them stands for the current run, or else the next */
  const char *snapshot; /* where it was taken */

  struct outcome audited; /* the reset run's, for RUN_TO_AUDIT */
  struct cause retired;   /* why the current runner has retired, if it has */

  /* For the statistics. */
  struct counts {
    unsigned long executions, by[BY_LOOP + 1];
    unsigned long runners, audits;
    unsigned long mode_switches, tier_changes, suspects;
    unsigned long ignored_errors;
  } counts;
  struct spending {
    unsigned long runs, nanoseconds;
  } spent[RUN_CUT_SHORT + 1];
  uint64_t run_began; /* in nanoseconds; kept only for the statistics */
  struct tally {
    struct cause first; /* the first of the causes that have this name */
    unsigned long count;
  } not_reset[16];
  char fallback[320]; /* why runs are forked though reset was wanted; empty if they are not */

  /* Each of the parts below belongs to the module that it is named after. */
  struct policy_state {
    long credit;
    unsigned long forks_left;   /* of the current back-off */
    unsigned long next_backoff; /* its length, in runs */
    unsigned long next_audit;   /* the number of the reset run from which one is due */
    unsigned mismatches;        /* in a row */
    uint64_t usual_ticks;       /* a moving average of the time that a run takes */
    bool never;                 /* runs are forked for good */
  } policy;

  struct cutoff_state {
    int timer; /* the runner's */
    bool is_armed, was_cut;
    bool program_waits; /* the timer has interrupted a sleep or the like */
  } cutoff;

  struct usage usage;
  unsigned tiers_up; /* how many heap tiers the last run went beyond the first */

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
    uint64_t inode; /* of the file that the server writes inputs to */
    size_t size;    /* of that file */
  } input;
  size_t stats_size; /* of that file, as last written */
  struct message_history messages;
};
extern struct shared_state *shared;

#endif
