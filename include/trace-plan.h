/* How the loader tells the runtime what to trace in a program that has no compiled coverage.
 *
 * The plan is a file in memory, whose descriptor the variable holds: a `plan`, `image_count` times
 * a `plan_image`, and the parts that those point to. Both ends are of one release. */
#ifndef RETTOKEN_TRACE_PLAN_H
#define RETTOKEN_TRACE_PLAN_H

#include <stdint.h>

#define PLAN_VARIABLE "__RETTOKEN_TRACE_PLAN"

enum { PLAN_MOST_IMAGES = 64 };

enum coverage_source {
  COVERAGE_AUTO,
  COVERAGE_COMPILED,
  COVERAGE_SOFTWARE,
  COVERAGE_LBR,
  COVERAGE_BTS
};

/* What the kernel says of the processor; for the source of each name alone. */
struct plan_hardware {
  uint32_t lbr_depth, bts_type;
};

struct plan {
  uint32_t source; /* auto is software, unless a library turns out to have compiled coverage */
  uint32_t image_count;
  struct plan_hardware hardware;
};

/* Bytes of the plan, aligned to 8. */
struct plan_part {
  uint64_t offset, size;
};

/* Bytes to put in the original code: a jump or a call. With 5 of them, the last 4 are a distance
 * that is yet to be worked out, and hold the target's offset in the copy. */
struct plan_patch {
  uint32_t at;
  uint8_t size, bytes[5];
};

/* An instruction's offsets in the original code and in the copy. Both rise through the array. */
struct plan_offsets {
  uint32_t original, copy;
};

/* All but the path is for the source software alone. */
struct plan_image {
  struct plan_part path;          /* a string; empty for the program */
  uint64_t code_start, code_size; /* in the file's addresses; offsets count from the start */
  uint64_t code_sum;              /* see plan_sum */
  struct plan_part copy;          /* code that counts edges, on the pages that follow it */
  struct plan_part links;         /* uint32_t offsets of its distances to the original, which are
                                     written as if both had the same start */
  struct plan_part patches, offset_map;
  struct plan_part words; /* as in rettoken_module */
  uint32_t counters;
  uint32_t opens_libraries;
  uint32_t branches,
      branches_left; /* conditional ones: all that were seen, and those not patched */
};

/* Tells whether the code that was loaded is the code that was analysed. */
static inline uint64_t plan_sum(const uint8_t *bytes, uint64_t size) {
  uint64_t sum = size;
  for (uint64_t i = 0; i < size; i++) sum = sum * 33 + bytes[i];
  return sum;
}

#endif
