/* The functions of poison.h that loop over many words, and so use the processor's vectors. */
#include "arch/x86_64/token_vectors.h"
#include "poison/poison.h"

CLEARS_REGISTERS void poison_fill(uintptr_t start, uintptr_t end, unsigned kind) {
  if (!vectors_write_tokens(start, end, token_for(0, tag_of(kind, 0))) && start < end)
    *word_at(start) = token_for(start, tag_of(kind, 0));
}

CLEARS_REGISTERS uintptr_t poison_first_damaged(uintptr_t start, uintptr_t end, unsigned kind) {
  unsigned tag = tag_of(kind, 0);
  for (uintptr_t word = vectors_skip_tokens(start, end, token_for(0, tag)); word < end; word += 8)
    if (tag_at(word) != tag) return word;
  return 0;
}

uintptr_t poison_next_mark(uintptr_t start, uintptr_t end) {
  return start < end ? vectors_find_mark(start, end) : end;
}
