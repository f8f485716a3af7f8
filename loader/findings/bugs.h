/* A *bug* is a group of findings with one signature. It is what triage lists. */
#ifndef RETTOKEN_LOADER_FINDINGS_BUGS_H
#define RETTOKEN_LOADER_FINDINGS_BUGS_H

#include "findings/bypass.h"
#include "findings/report.h"

enum { BUG_FRAMES = 16, BUG_ID_DIGITS = 16, MOST_FORMER_IDS = 4 };

/* How a bug compares with an earlier result. */
enum novelty { NOT_COMPARED, BUG_NEW, BUG_KNOWN, BUG_FIXED };

struct bug {
  char id[BUG_ID_DIGITS + 1];
  char former_ids[MOST_FORMER_IDS][BUG_ID_DIGITS + 1]; /* what earlier triages may have called it */
  size_t former_id_count;
  const char *kind, *access;
  size_t access_size;
  const char *location;            /* FILE:LINE, or else MODULE+0xOFFSET, or else "unknown" */
  struct frame frames[BUG_FRAMES]; /* the program's own, from the one to blame outwards */
  size_t depth;
  const char *origin; /* "heap" or "stack" for an uninitialised value; or NULL */
  struct frame origin_frames[BUG_FRAMES];
  size_t origin_depth;
  size_t count;         /* of findings */
  bool unreproduced;    /* only a report that the campaign kept shows it */
  bool closed;          /* further findings change nothing */
  bool ignored;         /* the user's list names its place, so it does not count */
  bool after_ignored;   /* each run that showed it had gone past an ignored error */
  struct bypass bypass; /* of its input's replay */
  enum novelty novelty;
  const char *input; /* the smallest; NULL if a kept report has none */
  size_t input_size;
  uint64_t prefix; /* stack_hash.prefix[prefix_depth] of that input */
  size_t prefix_depth;

  /* Files in the scratch folder, and then in the results folder; NULL where there is none. */
  const char *report, *kept_input, *minimized, *script;
  const char *replay; /* for a server: the command that runs its input by hand */
  size_t minimized_size;
};

/* Starts zeroed, but for `frames`. */
struct bugs {
  unsigned frames; /* how many make a signature */
  struct bug **items;
  size_t count;
  bool compared; /* with an earlier result */

  struct stack **stacks;
  size_t stack_count;
  void *stacks_by_hash;
};

void bugs_append(struct bugs *bugs, struct bug *bug);

/* First those that count, then the ignored, then the fixed; each with the most frequent first. */
void bugs_put_in_order(struct bugs *bugs);

struct bug_counts {
  size_t active, ignored, fixed; /* each bug is one of these */
  size_t new, unreproduced;      /* of the active ones */
};
struct bug_counts bugs_count(const struct bugs *bugs);

static inline bool bug_was_reproduced(const struct bug *bug) {
  return !bug->unreproduced && bug->novelty != BUG_FIXED;
}

/* Whether the text has the form of an id. */
bool is_bug_id(const char *text);

/* Whether that is its id, or a former one. */
bool bug_has_id(const struct bug *bug, const char *id);
void bug_add_former_id(struct bug *bug, uint64_t id);

/* FILE:LINE, or else MODULE+0xOFFSET. */
const char *frame_location(const struct frame *frame);

/* One line, such as "heap-buffer-overflow (WRITE of size 1) in parse". */
const char *bug_title(const struct bug *bug);

#endif
