/* Inline versions of poison_fill and its kin, for ranges so short that a call would cost more than
 * the work. They go two words at a time, and need at least that many. The function that they end up
 * in must have CLEARS_REGISTERS. */
#ifndef RETTOKEN_POISON_PAIRS_H
#define RETTOKEN_POISON_PAIRS_H

#include "poison/poison.h"

typedef uint64_t word_pair __attribute__((vector_size(16), aligned(8), may_alias));

/* From one word's token to the next's. */
enum { TOKEN_STEP = 8 << RETTOKEN_ADDRESS_SHIFT };

static inline word_pair *pair_at(uintptr_t address) { return (word_pair *)address; }

static inline word_pair tokens_for(uintptr_t word, unsigned kind) {
  return (word_pair){0, TOKEN_STEP} + token_for(word, tag_of(kind, 0));
}

/* The last pair may overlap the one before. */
static inline void pairs_fill(uintptr_t start, uintptr_t end, unsigned kind) {
  uintptr_t last = end - sizeof(word_pair);
  word_pair tokens = tokens_for(start, kind);
  for (; start < last; start += sizeof(word_pair), tokens += 2UL * TOKEN_STEP)
    *pair_at(start) = tokens;
  *pair_at(last) = tokens_for(last, kind);
}

/* Whether all the words are tokens of this kind. The range must be whole pairs. */
static inline bool pairs_are_tokens(uintptr_t start, uintptr_t end, unsigned kind) {
  word_pair tokens = tokens_for(start, kind), damage = {0, 0};
  for (; start < end; start += sizeof(word_pair), tokens += 2UL * TOKEN_STEP)
    damage |= *pair_at(start) ^ tokens;
  return !(damage[0] | damage[1]);
}

#endif
