/* Joins samples of the last branch record into one trace.
 *
 * A sample holds the last `depth` taken branches. Samples come more often than that, so each
 * begins with some new branches and goes on with the start of the one before. */
#ifndef RETTOKEN_COMMON_PERF_LBR_H
#define RETTOKEN_COMMON_PERF_LBR_H

#include "common/arch/x86_64/branch_loop.h"
#include "common/perf/decoding.h"

enum { LBR_LEAST_DEPTH = 4, LBR_MOST_DEPTH = 64 };

/* For PERF_SAMPLE_READ and PERF_SAMPLE_BRANCH_STACK, with PERF_SAMPLE_BRANCH_HW_INDEX. */
struct lbr_sample {
  struct perf_event_header header;
  uint64_t events; /* counted so far; each recorded branch is one, and other branches may be */
  uint64_t size;
  uint64_t top; /* the newest entry's register; constant where the registers shift instead */
  struct branch stack[LBR_MOST_DEPTH]; /* newest first */
};

/* Starts as zeros but for the depth. */
struct lbr {
  unsigned depth;
  bool top_moves;
  bool was_throttled, ever_throttled; /* since the last sample, and in this run */
  struct lbr_sample last;             /* its size is 0 if the next sample cannot overlap it */
};

/* Decodes all that is in the ring. */
void lbr_drain(struct lbr *lbr, const struct ring *records, const struct sink *sink);

/* The events from one sample to the next, if an interrupt may come `skid` events late. A period of
 * 1 would make the kernel use BTS. */
static inline unsigned lbr_period(unsigned depth, unsigned skid) {
  return skid + 2 < depth ? depth - skid : 2;
}

/* Takes enough conditional branches to bring on a sample, and with it the branches before. */
static inline void lbr_fill(unsigned depth) { branch_loop(depth + 2); }

#endif
