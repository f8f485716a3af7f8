/* Groups findings into bugs, in two steps, because symbolizing costs many times what a replay does.
 * First, findings are grouped by their unsymbolized stacks. Then the smallest input of each stack
 * is replayed with symbols, unless its top frames are those of a stack that has been; and stacks of
 * one identity are merged. Memory grows with the number of stacks, not of inputs. */
#ifndef RETTOKEN_LOADER_TRIAGE_BUGS_H
#define RETTOKEN_LOADER_TRIAGE_BUGS_H

#include "confirm/uses.h"
#include "triage/replay.h"
#include "triage/signature.h"

enum { BUG_FRAMES = 16 };

struct bug {
  char id[17];
  const char *kind, *access;
  size_t access_size;
  const char *location;            /* FILE:LINE, or else MODULE+0xOFFSET, or else "unknown" */
  struct frame frames[BUG_FRAMES]; /* the own ones, from the one to blame on */
  size_t depth;
  const char *origin; /* "heap" or "stack" for an uninitialised value; or NULL */
  struct frame origin_frames[BUG_FRAMES];
  size_t origin_depth;
  size_t count;      /* of findings */
  bool unreproduced; /* only a report that the campaign kept shows it */
  bool closed;       /* further findings change nothing */
  const char *input; /* the smallest; NULL if a kept report has none */
  size_t input_size;
  uint64_t prefix; /* trace.prefix[reach] of that input */
  size_t reach;

  /* Files in the scratch folder, and then in the results folder; NULL where there is none. */
  const char *report, *kept_input, *minimized;
  size_t minimized_size;
};

/* Starts zeroed, but for `frames`. */
struct bugs {
  unsigned frames;    /* how many make an identity */
  struct bug **items; /* the most frequent first */
  size_t count;

  struct stack **stacks;
  size_t stack_count;
  void *stacks_by_trace;
};

/* Takes an unsymbolized replay that ended in a finding. */
void bugs_add(struct bugs *bugs, const struct replay *replay);

/* Takes a use that Memcheck confirmed, which has its symbols already. `input` is borrowed. */
void bugs_add_use(struct bugs *bugs, const struct use *use, const char *input, size_t size);

/* Takes the unsymbolized report of an error that no replay has shown. `input` may be NULL. */
void bugs_add_unreproduced(struct bugs *bugs, const struct recipe *recipe, const char *report,
                           const char *input, size_t size);

/* From now on, the bugs that are listed stay as they are. */
void bugs_close(struct bugs *bugs);

/* Completes `items`. More findings can be added afterwards. */
void bugs_identify(struct bugs *bugs, const struct recipe *recipe, unsigned jobs);

/* How many findings of the bugs the replays have had. */
size_t bugs_seen(const struct bugs *bugs);

/* FILE:LINE, or else MODULE+0xOFFSET. */
const char *frame_location(const struct frame *frame);

/* One line, such as "heap-buffer-overflow (WRITE of size 1) in parse". */
const char *bug_title(const struct bug *bug);

#endif
