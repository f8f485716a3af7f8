#include "arch/x86_64/ticks.h"
#include "poison/poison.h"

#include <sys/random.h>

#define MARK_ON_TOP ((uint64_t)RETTOKEN_MARK << 56)

enum { FEW_WORDS = 10 };

uint64_t poison_base = MARK_ON_TOP;
bool poison_exact = true;

void poison_init(void) {
  uint64_t random = ticks_now() * 0x9e3779b97f4a7c15;
  SYS(getrandom, &random, sizeof random, GRND_NONBLOCK);
  /* 48 bits above the tag. Bit 55 stays clear, so adding an address cannot carry into the mark. */
  poison_base = MARK_ON_TOP | (random >> 16) * RETTOKEN_TAGS;
}

CLEARS_REGISTERS void poison_after(uintptr_t end, uintptr_t limit, unsigned kind) {
  uintptr_t first = align_up(end, 8);
  poison_fill(first, limit, kind);
  if (end == first || !poison_exact) return;
  for (uintptr_t byte = end; byte < first; byte++) *(volatile uint8_t *)byte = RETTOKEN_MARK;
  *(volatile uint8_t *)first = (uint8_t)token_for(first, tag_of(kind, end % 8));
}

CLEARS_REGISTERS void poison_clear(uintptr_t start, uintptr_t end, unsigned first, unsigned last) {
  for (uintptr_t word = start; word < end; word += 8) {
    if (!marked(word) && (word = poison_next_mark(word, end)) == end) return;
    uint64_t tag = tag_at(word);
    if (is_tag(tag) && kind_of(tag) >= first && kind_of(tag) <= last) *word_at(word) = 0;
  }
}

/* How many leading bytes of a marked word are good. Only those up to `last` matter. */
static inline unsigned good_bytes(uintptr_t word, uintptr_t last) {
  if (is_tag(tag_at(word))) return 0;
  uintptr_t next = word + 8;
  /* The next word decides, but it may lie in an unmapped page. A heap block's header never crosses
   * a page, so there the word can only be padding, which holds the mark. Testing for that first
   * saves most system calls. */
  if (next % PAGE_BYTES == 0 &&
      (*(const uint8_t *)lesser(last, word + 7) != RETTOKEN_MARK || !sys_readable(next)))
    return 8;
  uint64_t tag = tag_at(next);
  if (!is_tag(tag)) return 8;
  if (kind_of(tag) >= RETTOKEN_HEAD_MALLOC) return 0;
  return boundary_of(tag) ? boundary_of(tag) : 8;
}

CLEARS_REGISTERS uintptr_t token_find(uintptr_t start, size_t size) {
  if (!size) return 0;
  uintptr_t last = start + size - 1, end = align_down(last, 8) + 8;
  for (uintptr_t word = align_down(start, 8); word < end; word += 8) {
    /* Starting the vector search costs as much as a few words. */
    if (end - word > FEW_WORDS * 8UL && (word = poison_next_mark(word, end)) == end) break;
    if (!marked(word)) continue;
    unsigned good = good_bytes(word, last);
    if (good < 8 && word + good <= last) return greater(word + good, start);
  }
  return 0;
}
