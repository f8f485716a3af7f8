/* What is known of one file's code. A "place" is an offset from the code's start.
 *
 * The program runs in a copy of its code that counts edges. Calls still run in the original, so
 * every return address and code pointer keeps its value. Wherever control can come to the original,
 * at an "entry", a patch jumps to the copy. The steps, in order:
 *
 *   survey_code       reads all bytes as code, to learn where control may arrive
 *   discover_code     follows control from there, to learn which bytes surely are code
 *   choose_counters
 *   place_entries
 *   write_copy
 */
#ifndef RETTOKEN_LOADER_REWRITE_CODE_H
#define RETTOKEN_LOADER_REWRITE_CODE_H

#include "elf/segments.h"
#include "rewrite/decode.h"

/* Of a place. */
enum mark {
  MARK_SURVEYED = 1, /* an instruction would start here */
  MARK_START = 2,    /* one surely does */
  MARK_INSIDE = 4,
  MARK_PINNED = 8,   /* control may come here from outside the copy */
  MARK_ARRIVAL = 16, /* it does: a function, a case, a label or a landing pad */
  MARK_NAMED = 32,   /* code takes this address within a function; it may hold data */
  MARK_READ = 64,    /* it does hold data */
};

/* What an entry of the unwind tables covers: a function, or its cold part. */
struct function {
  uint64_t start, end; /* places */
  bool left_alone;
  bool irregular; /* not all of it reads as instructions */
  bool jumps_indirectly, sums_targets, has_table, names_itself, named_within;
  bool returns_flags;
};

struct instruction {
  uint64_t place;
  struct decoded is;
  uint32_t function;
  uint32_t copy;   /* its offset there */
  uint32_t island; /* of a patch with room for a short jump only: the place of the long one */
  uint8_t ways_in; /* 2 stands for more, or unknown ones */
  bool counted, counts_taken, counts_fall;
  bool probed; /* a comparison whose progress is shown */
  bool entry;
  bool in_place; /* it can run in the original, so no patch may touch it */
};

struct code {
  const struct segments *elf;
  uint64_t start, size;
  const unsigned char *bytes;
  uint8_t *marks;
  struct buffer functions, instructions; /* by place; the latter are those in the copy */
  uint32_t branches_unproven;            /* in what may be code, but is not in the copy */
};

/* False if the file's unwind tables cover no code. */
bool survey_code(struct code *code, const struct segments *elf);
/* Marks what an instruction refers to. `function` is the one that holds it, or NULL. */
void survey_references(struct code *code, struct function *function, uint64_t place,
                       const struct decoded *is);
void discover_code(struct code *code);
void choose_counters(struct code *code);
void place_entries(struct code *code);
void code_free(struct code *code);

/* A place may lie outside the code, or be negative. These then do nothing, or give 0 or NULL. */
void code_mark(struct code *code, uint64_t place, unsigned marks);
bool code_has(const struct code *code, uint64_t place, unsigned marks);
bool code_decode(const struct code *code, uint64_t place, struct decoded *into);
struct function *code_function(const struct code *code, uint64_t place);
struct instruction *code_instruction(const struct code *code, uint64_t place);

/* The neighbours that touch it, and its direct target; NULL unless they are in the copy. */
struct instruction *code_next(const struct code *code, const struct instruction *it);
struct instruction *code_previous(const struct code *code, const struct instruction *it);
struct instruction *code_target(const struct code *code, const struct instruction *it);

/* The function from another file that a call or jump goes to, or NULL. */
const char *code_import(const struct code *code, const struct instruction *it);

/* Whether the program may read flags that a counter at this place would change. */
bool code_needs_flags(const struct code *code, uint64_t place);

static inline uint64_t place_after(const struct instruction *it) {
  return it->place + it->is.length;
}
static inline uint64_t place_meant(uint64_t place, const struct decoded *is) {
  return place + is->length + is->distance;
}

#endif
