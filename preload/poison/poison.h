/* Poison: which bytes the program may not touch. It is kept in tokens, whose words and layout are
 * in rettoken-abi.h, or in a map. Nothing here uses the heap or changes errno. */
#ifndef RETTOKEN_POISON_POISON_H
#define RETTOKEN_POISON_POISON_H

#include "arch/x86_64/cpu.h"
#include "base/sys.h"
#include "poison/map.h"
#include "rettoken-abi.h"

/* Chosen by poison_init. Until then no word is a token. */
extern uint64_t poison_base;
/* Whether objects end at their last byte; if not, at their last word. */
extern bool poison_exact;
/* Whether tokens count as poison. In a process with a map they do only if some module was built to
 * check them. */
extern bool poison_in_band;

void poison_init(void);

/* Words and bytes of the program's memory, whatever their types. */
typedef uint64_t __attribute__((may_alias)) word_t;
static inline word_t *word_at(uintptr_t address) { return (word_t *)address; }

static inline unsigned tag_of(unsigned kind, unsigned boundary) {
  return kind << RETTOKEN_KIND_SHIFT | boundary;
}
static inline unsigned kind_of(uint64_t tag) { return tag >> RETTOKEN_KIND_SHIFT; }
static inline unsigned boundary_of(uint64_t tag) { return tag % 8; }
static inline bool is_tag(uint64_t tag) { return tag < RETTOKEN_TAGS; }

static inline uint64_t token_for(uintptr_t word, unsigned tag) {
  return poison_base + (word << RETTOKEN_ADDRESS_SHIFT) + tag;
}
/* The word's tag; is_tag tells whether it is a token at all. */
static inline uint64_t tag_at(uintptr_t word) { return *word_at(word) - token_for(word, 0); }
static inline bool token_is(uintptr_t word, unsigned kind) {
  return tag_at(word) >> RETTOKEN_KIND_SHIFT == kind;
}
static inline void set_boundary(uintptr_t token, unsigned boundary) {
  uint8_t *low = (uint8_t *)token;
  *low = (*low & ~7) | boundary;
}
static inline bool kind_is_on_stack(unsigned kind) {
  return kind <= RETTOKEN_ALLOCA_TOP || kind == RETTOKEN_RETURNED;
}

static inline bool marked(uintptr_t byte) { return *(const uint8_t *)(byte | 7) == RETTOKEN_MARK; }

/* Makes tokens of the words from `start` to `end`. */
void poison_fill(uintptr_t start, uintptr_t end, unsigned kind);
/* The first word there that is not a token of this kind, or 0. */
uintptr_t poison_first_damaged(uintptr_t start, uintptr_t end, unsigned kind);

/* Poisons from an object's end, which may be in the middle of a word, up to the word `limit`. */
void poison_after(uintptr_t end, uintptr_t limit, unsigned kind);

/* Zeroes the words from `start` to `end` that are tokens of the kinds `first` to `last`. */
void poison_clear(uintptr_t start, uintptr_t end, unsigned first, unsigned last);

/* The first word from `start` to `end` with the mark on top, or `end`. */
uintptr_t poison_next_mark(uintptr_t start, uintptr_t end);

/* The first byte of a range that tokens poison, or 0. It may read the word after the range, but
 * makes sure first that its page is mapped. */
uintptr_t token_find(uintptr_t start, size_t size);

/* The token that poisons such a byte: its own word, or the next if the byte is padding. */
static inline uintptr_t token_behind(uintptr_t byte) {
  uintptr_t word = align_down(byte, 8);
  return is_tag(tag_at(word)) ? word : word + 8;
}

/* Like token_find and token_behind, but they ask the map too. */
uintptr_t poison_find_anywhere(uintptr_t start, size_t size);
static inline uintptr_t poison_find(uintptr_t start, size_t size) {
  return UNLIKELY(poison_map) ? poison_find_anywhere(start, size) : token_find(start, size);
}
uintptr_t poison_word_behind(uintptr_t byte);

enum { POISON_NONE = RETTOKEN_TAGS >> RETTOKEN_KIND_SHIFT };
unsigned poison_kind_at(uintptr_t byte);

/* Tells a new map of the tokens in a range. */
void poison_copy_to_map(uintptr_t start, uintptr_t end);

/* A quick test for short ranges; false means only that it takes a closer look. */
static inline bool poison_plainly_absent(const void *range, size_t size) {
  uintptr_t start = (uintptr_t)range, last = start + size - 1;
  if (size - 1 >= 4UL * RETTOKEN_PROBE_STRIDE || poison_map) return size == 0;
  if (marked(start) || marked(last)) return false;
  if (size <= RETTOKEN_PROBE_STRIDE) return true;
  return !marked(start + size / 2) && !marked(start + size / 4) && !marked(last - size / 4);
}

/* The second look at a short range. Strings often end in their object's last, partial
 * word, which has the mark. */
static inline bool poison_plainly_follows(uintptr_t start, size_t size) {
  uintptr_t last = start + size - 1, word = align_down(last, 8);
  if (size - 1 >= 4UL * RETTOKEN_PROBE_STRIDE || poison_map || (word + 8) % PAGE_BYTES == 0 ||
      (start < word && !poison_plainly_absent((const void *)start, word - start)))
    return false;
  uint64_t tag = tag_at(word + 8);
  return tag < tag_of(RETTOKEN_HEAD_MALLOC, 0) && last % 8 < boundary_of(tag) &&
         !is_tag(tag_at(word));
}

#endif
