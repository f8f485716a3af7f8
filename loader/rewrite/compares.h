/* Gets a fuzzer past magic values as the plugin does: each further byte that agrees with a constant
 * is new coverage, and the constants are offered as a dictionary. */
#ifndef RETTOKEN_LOADER_REWRITE_COMPARES_H
#define RETTOKEN_LOADER_REWRITE_COMPARES_H

#include "rewrite/assembler.h"
#include "rewrite/code.h"

enum { LONGEST_WORD = 32 };

struct compare {
  unsigned char constant[LONGEST_WORD];
  size_t size; /* 0 if there is no constant worth knowing */
  bool is_number;
  struct operand other;
};

/* Finds the constant that an instruction compares with. Returns whether a *probe* can be written
 * for it: code that counts how many bytes agree. */
bool compare_find(const struct code *code, const struct instruction *it, struct compare *compare);

/* Writes that probe, to go before the instruction. */
void compare_write_probe(const struct code *code, const struct instruction *it,
                         struct assembler *out);

/* Adds the constants to a dictionary, each after a byte with its length. */
void compare_list_words(const struct code *code, struct buffer *words);

#endif
