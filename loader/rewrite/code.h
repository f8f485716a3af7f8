/* What is known of one file's code. An offset counts from the code's start.
 *
 * The program runs in a copy of its code that counts edges. Calls still run in the original, so
 * every return address and code pointer keeps its value. Wherever control can come to the original,
 * at an "entry", a patch jumps to the copy. The steps, in order:
 *
 *   sweep_code        a linear sweep: decodes all bytes, to learn where control may arrive
 *   traverse_code     a recursive traversal from there, to learn which bytes surely are code
 *   choose_counters   picks the edges that need a counter
 *   place_entries     finds room for each entry's patch
 *   write_copy        writes the copy
 */
#ifndef RETTOKEN_LOADER_REWRITE_CODE_H
#define RETTOKEN_LOADER_REWRITE_CODE_H

#include "elf/segments.h"
#include "rewrite/decode.h"

/* What is known of the byte at an offset. */
enum mark {
  MARK_SWEPT = 1, /* the sweep found an instruction here */
  MARK_START = 2, /* the traversal did, so one surely starts here */
  MARK_INSIDE = 4,
  MARK_PINNED = 8,         /* control may come here from outside the copy */
  MARK_KNOWN_TARGET = 16,  /* it surely does: a function, a case, a label or a landing pad */
  MARK_ADDRESS_TAKEN = 32, /* code takes this address within a function; it may hold data */
  MARK_DATA = 64,          /* code reads or writes it, so it is data */
};

/* What one FDE of the unwind tables covers: a function, or its cold part. */
struct function {
  uint64_t start, end; /* offsets */
  bool excluded;
  bool irregular; /* not all of it reads as instructions */
  bool jumps_indirectly, jumps_to_sum, has_table, takes_own_address, has_address_taken_label;
  bool returns_flags;
};

struct instruction {
  uint64_t offset;
  struct decoded is;
  uint32_t function;
  uint32_t copy;        /* its offset there */
  uint32_t island;      /* where its short patch jumps to, or 0; see entries.c */
  uint8_t predecessors; /* 2 stands for two or more, or for unknown ones */
  bool counted, counts_taken, counts_fall;
  bool probed; /* a comparison that gets a probe; see compares.h */
  bool entry;
  bool in_place; /* it can run in the original, so no patch may touch it */
};

struct code {
  const struct segments *elf;
  uint64_t start, size;
  const unsigned char *bytes;
  uint8_t *marks;
  struct buffer functions, instructions; /* by offset; the latter are those in the copy */
  uint32_t branches_unproven; /* branches in bytes that may be code, but are not copied */
};

/* False if the file's unwind tables cover no code. */
bool sweep_code(struct code *code, const struct segments *elf);
/* Marks what an instruction refers to. `function` is the one that holds it, or NULL. */
void sweep_references(struct code *code, struct function *function, uint64_t offset,
                      const struct decoded *is);
void traverse_code(struct code *code);
void choose_counters(struct code *code);
void place_entries(struct code *code);
void code_free(struct code *code);

/* An offset may lie outside the code, or be negative. These then do nothing, or give 0 or NULL. */
void code_mark(struct code *code, uint64_t offset, unsigned marks);
bool code_has(const struct code *code, uint64_t offset, unsigned marks);
bool code_decode(const struct code *code, uint64_t offset, struct decoded *into);
struct function *code_function(const struct code *code, uint64_t offset);
struct instruction *code_instruction(const struct code *code, uint64_t offset);

/* The neighbours that touch it, and its direct target; NULL unless they are in the copy. */
struct instruction *code_next(const struct code *code, const struct instruction *it);
struct instruction *code_previous(const struct code *code, const struct instruction *it);
struct instruction *code_target(const struct code *code, const struct instruction *it);

/* The function from another file that a call or jump goes to, or NULL. */
const char *code_import(const struct code *code, const struct instruction *it);

/* Whether the program may read flags that a counter at this offset would change. */
bool code_needs_flags(const struct code *code, uint64_t offset);

static inline uint64_t offset_after(const struct instruction *it) {
  return it->offset + it->is.length;
}
static inline uint64_t offset_referenced(uint64_t offset, const struct decoded *is) {
  return offset + is->length + is->displacement;
}

#endif
