/* The few instructions that the copy adds to the program's own. */
#ifndef RETTOKEN_LOADER_REWRITE_ASSEMBLER_H
#define RETTOKEN_LOADER_REWRITE_ASSEMBLER_H

#include "rewrite/decode.h"
#include "util/buffer.h"

enum { SHORT_JUMP = 2, LONG_JUMP = 5 };
enum { OPCODE_CALL = 0xe8, OPCODE_JUMP = 0xe9, OPCODE_SHORT_JUMP = 0xeb };
enum { CONDITION_NOT_EQUAL = 5, ALWAYS = 16 };

struct assembler {
  struct buffer bytes;
  struct buffer links;        /* of uint32_t, as in the plan */
  struct buffer counter_uses; /* of uint32_t: displacements that lack the counters' offset */
  uint32_t counters;
};

/* Makes the displacement at `at` lead to an offset in the original code. `end` ends its
 * instruction. */
void assemble_link(struct assembler *out, size_t at, size_t end, uint64_t offset);

/* Opening writes a branch without a target, and returns the offset of its displacement. Closing
 * makes it lead to the end of the code so far, and aiming to `target`. */
size_t assemble_open_branch(struct assembler *out, unsigned condition);
void assemble_close_branch(struct assembler *out, size_t at);
void assemble_aim_branch(struct assembler *out, size_t at, size_t target);

/* These two take a new counter: one adds to it, and the other sets it. */
void assemble_count(struct assembler *out, bool keep_flags);
void assemble_mark(struct assembler *out);

/* Compares one byte of an operand, whose instruction ends at the offset `after`. */
void assemble_byte_compare(struct assembler *out, const struct operand *operand, uint64_t after,
                           size_t index, uint8_t value);

/* Puts the counters on the page after the code. */
void assemble_finish(struct assembler *out);

#endif
