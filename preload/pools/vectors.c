#include "pools/vectors.h"

#include "base/process.h"
#include "base/real.h"
#include "common/options.h"
#include "heap/heap.h"
#include "pools/foreign.h"
#include "pools/pools.h"

/* Tokens reach between one and two such steps past a vector's size. Any more would touch pages that
 * the program may never use, and make each reallocation dearer. */
enum { STEP = 1 << 10 };

#define EACH_BYTE 0x0101010101010101UL

bool vectors_in_use;
static bool stopped; /* by foreign code, or by an option */
static bool has_short_cut;

static inline uintptr_t reach_of(uintptr_t middle) { return align_down(middle, STEP) + 2UL * STEP; }

/* Only blocks of the runtime's own operator new are sure to end in a redzone, and to lose their
 * poison when they are freed. */
static inline bool is_new_block(uintptr_t start) {
  struct block block;
  if (LIKELY(start % PAGE_BYTES)) return start % 8 == 0 && token_is(start - 8, FAMILY_NEW);
  return heap_block_at((void *)start, &block) && block.family == FAMILY_NEW;
}

/* Gives words the fill of fresh memory, which mode uninit looks for. */
static inline void unpoison(uintptr_t start, uintptr_t end) {
  uint64_t fill = EACH_BYTE * options.malloc_fill_byte;
  for (uintptr_t word = start; word < end; word += 8) {
    if (!marked(word) && (word = poison_next_mark(word, end)) == end) return;
    if (token_is(word, RETTOKEN_CONTAINER)) *word_at(word) = fill;
  }
}

/* `redzone` is the word after the block. */
static inline void poison(uintptr_t start, uintptr_t end, uintptr_t redzone) {
  end = lesser(end, redzone);
  if (start >= end) return;
  poison_fill(start, end, RETTOKEN_CONTAINER);
  /* The block's padding is gone, so free must not look for it. */
  if (end == redzone) set_boundary(redzone, 0);
}

/* Makes the good bytes end at `middle`. It writes single bytes, since another thread may be using
 * the last element. Only free and a check at the end of a page look at more than the top one. */
static inline void end_at(uintptr_t middle, uintptr_t end) {
  uintptr_t next = align_up(middle, 8), redzone = align_up(end, 8);
  unsigned boundary = poison_exact ? middle % 8 : 0;
  if (boundary)
    for (uintptr_t byte = middle == end || next % PAGE_BYTES == 0 ? middle : next - 1; byte < next;)
      *(volatile uint8_t *)byte++ = RETTOKEN_MARK;
  if (next == redzone)
    set_boundary(redzone, boundary);
  else
    *word_at(next) = token_for(next, tag_of(RETTOKEN_CONTAINER, boundary));
}

/* In mode uninit, the padding that a vector grows into must look like fresh memory too. */
__attribute__((cold)) static void refill(uintptr_t start, uintptr_t end) {
  for (; start < end; start++) *(volatile uint8_t *)start = options.malloc_fill_byte;
}

static inline void annotate_tokens(uintptr_t end, uintptr_t old_middle, uintptr_t middle) {
  uintptr_t redzone = align_up(end, 8), old = align_up(old_middle, 8), next = align_up(middle, 8);
  if (middle > old_middle) {
    if (UNLIKELY(process.fills)) refill(old_middle, lesser(old, middle));
    unpoison(old, next);
    if (UNLIKELY(reach_of(middle) != reach_of(old_middle)))
      poison(greater(next, reach_of(old_middle)), reach_of(middle), redzone);
  } else {
    poison(next, lesser(old + 8, reach_of(middle)), redzone);
  }
  end_at(middle, end);
}

void vectors_annotate_map(uintptr_t end, uintptr_t old_middle, uintptr_t middle) {
  if (middle < old_middle)
    poison_map->set(middle, lesser(align_up(old_middle, 8), end), RETTOKEN_CONTAINER);
  else
    poison_map->clear(old_middle, middle);
}

__attribute__((cold)) static void start_annotating(void) {
  stopped = !options.detect_container_overflow || process.under_memcheck;
  has_short_cut = !stopped && poison_exact && !process.fills;
  vectors_in_use = true;
}

CLEARS_REGISTERS __attribute__((noinline)) static void
annotate(uintptr_t start, uintptr_t end, uintptr_t old_middle, uintptr_t middle) {
  if (UNLIKELY(!vectors_in_use)) start_annotating();
  if (UNLIKELY(stopped) || middle == old_middle || !is_new_block(start)) return;
  /* A vector that was popped while empty, or overwritten, is left to the other checks. */
  if (UNLIKELY(old_middle - start > end - start || middle - start > end - start ||
               !token_is(align_up(end, 8), RETTOKEN_HEAP)))
    return;
  if (LIKELY(poison_in_band)) annotate_tokens(end, old_middle, middle);
  if (UNLIKELY(poison_map)) vectors_annotate_map(end, old_middle, middle);
}

/* The vector at [start, end) has changed its size. Most calls add one small element, well inside
 * the tokens that an earlier call has written. Those take a short cut. */
CLEARS_REGISTERS ENTRY(void, __rettoken_vector, uintptr_t start, uintptr_t end,
                       uintptr_t old_middle, uintptr_t middle) {
  uintptr_t old = align_up(old_middle, 8), next = align_up(middle, 8);
  if (UNLIKELY(middle - old_middle - 1 >= 8 || (old_middle ^ next) >= STEP || old_middle < start ||
               next >= end || !has_short_cut || poison_map ||
               !token_is(next, RETTOKEN_CONTAINER))) {
    annotate(start, end, old_middle, middle);
    return;
  }
  if (old != next) *word_at(old) = EACH_BYTE * options.malloc_fill_byte;
  if (middle != next) *(volatile uint8_t *)(next - 1) = RETTOKEN_MARK;
  *word_at(next) = token_for(next, tag_of(RETTOKEN_CONTAINER, middle % 8));
}

/* A token's low bytes may hold the program's data by now, so only its mark is taken away. */
static void clear_block(const struct block *block) {
  uintptr_t end = block->start + block->size, redzone = align_up(end, 8);
  pools_release(block->start, block->size);
  for (uintptr_t word = block->start; (word = poison_next_mark(word, redzone)) < redzone; word += 8)
    if (is_tag(tag_at(word))) ((uint8_t *)word)[7] = 0;
  end_at(end, end);
  if (poison_map) poison_map->clear(block->start, end);
}

CLEARS_REGISTERS bool vectors_clear_if_stale(uintptr_t byte) {
  struct block block;
  if (!vectors_in_use || !options.detect_container_overflow) return false;
  unsigned kind = poison_kind_at(byte);
  if (!heap_block_near(byte, &block) || block.family != FAMILY_NEW ||
      byte - block.start >= block.size)
    return false;
  if (kind != RETTOKEN_CONTAINER && pools_hold(byte)) return false;
  /* Data that is written over a token's low byte makes it look like one of any other kind. So it
   * takes a damaged token to explain the program's own kind of poison. */
  bool may_be_users = kind == RETTOKEN_USER;
  if (may_be_users && !token_is(token_behind(byte) + 8, RETTOKEN_CONTAINER) &&
      !token_is(token_behind(byte) + 8, RETTOKEN_HEAP))
    return false;
  if ((may_be_users || (!stopped && !foreign_is_calling())) && !foreign_has_grown(&block, byte))
    return false;
  stopped = true;
  has_short_cut = false;
  clear_block(&block);
  return true;
}
