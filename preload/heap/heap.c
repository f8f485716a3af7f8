#include "heap/heap.h"

#include "base/process.h"
#include "base/window.h"
#include "heap/arena.h"
#include "heap/damage.h"
#include "heap/demand.h"
#include "heap/fill.h"
#include "heap/huge.h"
#include "heap/nursery.h"
#include "heap/quarantine.h"
#include "heap/reuse.h"
#include "heap/slot.h"
#include "poison/pairs.h"

#include <string.h>

#define EACH_BYTE 0x0101010101010101UL

void (*heap_before_free)(const struct block *block);

static bool ready;
static size_t largest_block, largest_unreported;
static size_t heap_limit; /* 0 if there is none */
static size_t live_bytes; /* counted only under a limit */

void heap_init(void) {
  if (ready) return;
  process_init();
  poison_init();
  heap_limit = heap_tier_bytes(options.heap);
  largest_unreported = largest_block = (size_t)(options.max_allocation_size_mb ?: 1 << 20) << 20;
  if (options.malloc_limit_mb)
    largest_unreported = lesser(largest_block, ((size_t)options.malloc_limit_mb << 20) - 1);
  options.redzone = options.redzone <= 16 ? 16 : 1U << (32 - __builtin_clz(options.redzone - 1));
  /* An underflow of the first block must find poison too. */
  uintptr_t start = window.area[AREA_SMALL].start;
  if (!nursery_grow(start, start)) sys_fatal("no memory for the heap; raise `ulimit -d`");
  window.marks->small_next = start + POISON_AHEAD;
  window.marks->last_redzone = POISON_AHEAD;
  ready = true;
  quarantine_init();
}

void heap_use_map(const struct poison_map *map) {
  lock_take(&window.marks->small_lock);
  poison_map = map;
  poison_copy_to_map(window.area[AREA_SMALL].start, window.open_end[AREA_SMALL]);
  lock_release(&window.marks->small_lock);
  map->cover(window.area[AREA_LARGE].start, window.open_end[AREA_LARGE]);
}

static unsigned alignment_class(size_t alignment) {
  return alignment ? lesser(greater(__builtin_ctzl(alignment), 4) - 3, 7) : 0;
}

/* Takes a slot from the small nursery, or returns 0 if that is used up. The nursery hands out
 * memory once, in order, so a short run touches neither jemalloc's metadata nor the quarantine. */
static inline __attribute__((always_inline)) uintptr_t from_nursery(size_t slot_size,
                                                                    size_t alignment, size_t size) {
  struct window_marks *marks = window.marks;
  uintptr_t limit = nursery_end() - POISON_AHEAD;
  if (__atomic_load_n(&marks->small_next, __ATOMIC_RELAXED) >= limit) return 0;
  lock_take(&marks->small_lock);
  /* The block before may have a narrower redzone than this one needs on its left. */
  size_t redzone = redzone_for(size);
  size_t gap = redzone - lesser(redzone, marks->last_redzone + HEADER_BYTES);
  uintptr_t slot = align_up(marks->small_next + gap, alignment), end = slot + slot_size;
  __atomic_store_n(&marks->small_next, end, __ATOMIC_RELAXED);
  marks->last_redzone = own_redzone(size);
  bool fits = end <= limit;
  if (UNLIKELY(end + POISON_AHEAD > marks->mark[AREA_SMALL]) && fits && !nursery_grow(slot, end)) {
    __atomic_store_n(&marks->small_next, limit, __ATOMIC_RELAXED);
    fits = false;
  }
  lock_release(&marks->small_lock);
  return fits ? slot : 0;
}

/* A slot must be aligned to `left`, the distance from its start to the block. Rounding its size up
 * is enough: jemalloc aligns a size that is a multiple of a power of two, up to a page, to that
 * power. */
static inline size_t slot_size_of(size_t left, size_t size) {
  return align_up(slot_end(left, size), left);
}

static inline uintptr_t from_arena(size_t slot_size) {
  uintptr_t slot = arena_allocate(slot_size);
  if (demand_is_watched && slot) demand_note_slot(slot_size, true);
  return slot;
}

static inline void to_quarantine(uintptr_t slot, size_t slot_size) {
  quarantine_put(slot, slot_size);
  if (demand_is_watched) demand_note_slot(slot_size, false);
}

/* Finds memory for a block, and returns the block's address or 0. It is zero from the offset
 * `filled` on; the caller writes the bytes before that. */
static inline uintptr_t place_block(const struct request *request, size_t filled,
                                    union block_info *info) {
  size_t size = request->size, left = greater(request->alignment, HEADER_BYTES);
  if (UNLIKELY(size >= reuse_smallest_large || left > PAGE_BYTES / 2))
    return large_allocate(size, left, request->zeroed);
  size_t slot_size = slot_size_of(left, size);
  info->size = size;
  info->left_log = __builtin_ctzl(left);
  /* What lies above the nursery's mark comes zeroed. */
  uintptr_t clean = window.marks->mark[AREA_SMALL];
  uintptr_t slot = from_nursery(slot_size, left, size);
  if (!slot || !__libc_single_threaded) clean = UINTPTR_MAX;
  if (!slot && !(slot = from_arena(slot_size))) return 0;
  uintptr_t block = slot + left, end = lesser(block + align_up(size, 8), clean);
  if (block + filled < end) memset((void *)(block + filled), 0, end - block - filled);
  return block;
}

static bool within_limit(size_t size) {
  if (__atomic_add_fetch(&live_bytes, size, __ATOMIC_RELAXED) <= heap_limit) return true;
  __atomic_sub_fetch(&live_bytes, size, __ATOMIC_RELAXED);
  return false;
}

/* Writes the padding and the redzone after a new block. It does what poison_after does, but faster:
 * the contents of the block's last word are known, so it can be written whole. */
static inline void end_block(uintptr_t block, size_t size, size_t filled) {
  uintptr_t first = align_up(block + size, 8);
  unsigned boundary = poison_exact ? size % 8 : 0;
  if (UNLIKELY(filled % 8)) {
    poison_after(block + size, slot_end(block, size), RETTOKEN_HEAP);
    return;
  }
  poison_fill(first, slot_end(block, size), RETTOKEN_HEAP);
  *word_at(first) = token_for(first, tag_of(RETTOKEN_HEAP, boundary));
  if (!boundary) return;
  uint64_t padding = UINT64_MAX << boundary * 8;
  uint64_t contents = filled > size ? EACH_BYTE * options.malloc_fill_byte : 0;
  *word_at(first - 8) = (contents & ~padding) | (EACH_BYTE * RETTOKEN_MARK & padding);
}

/* Tells the poison map of a new block, with as few changes as it can. All of the small nursery is
 * poisoned there already, and a large block's memory is clear already. */
static void add_to_map(uintptr_t block, size_t size, union block_info info) {
  if (!info.left_log) {
    poison_map->set(block - WIDEST_REDZONE, block, RETTOKEN_HEAP);
    poison_map->set(block + size, slot_end(block, size), RETTOKEN_HEAP);
    return;
  }
  if (!range_has(window.area[AREA_SMALL], block))
    poison_map->set(block - left_side(info), slot_end(block, size), RETTOKEN_HEAP);
  poison_map->clear(block, block + size);
}

/* As under libFuzzer, a request that max_allocation_size_mb refuses is no finding. */
__attribute__((cold)) static bool admits_oversize(size_t size) {
  if (demand_on_oversize && (!options.max_allocation_size_mb || size <= largest_block))
    demand_on_oversize(size);
  return size <= largest_block;
}

CLEARS_REGISTERS __attribute__((noinline)) static void *
allocate_any(const struct request *request) {
  if (UNLIKELY(!ready)) heap_init();
  size_t size = request->size;
  if (UNLIKELY(size > largest_unreported) && !admits_oversize(size)) return NULL;
  if (UNLIKELY(request->alignment > largest_unreported)) return NULL;
  if (UNLIKELY(size >= HUGE_BLOCK) && large_is_hopeless(size)) return NULL;
  if (UNLIKELY(heap_limit) && !within_limit(size)) return NULL;
  /* Whole words are quicker; the padding is written after them. */
  size_t filled = request->zeroed ? 0 : lesser(align_up(size, 8), options.max_malloc_fill_size);
  union block_info info = {.allocated_by = request->stack_id, .mark = RETTOKEN_MARK};
  uintptr_t block;
  for (bool retried = false; !(block = place_block(request, filled, &info)); retried = true) {
    if (retried) {
      if (heap_limit) __atomic_sub_fetch(&live_bytes, size, __ATOMIC_RELAXED);
      return NULL;
    }
    quarantine_empty();
    large_empty_quarantine();
  }
  if (left_side(info) > HEADER_BYTES)
    poison_fill(block - left_side(info), block - HEADER_BYTES, RETTOKEN_HEAP);
  *word_at(block - HEADER_BYTES) = info.word;
  *word_at(block - 8) =
      token_for(block - 8, tag_of(request->family, alignment_class(request->alignment)));
  memset((void *)block, (int)options.malloc_fill_byte, filled);
  end_block(block, size, filled);
  if (UNLIKELY(poison_map)) add_to_map(block, size, info);
  if (UNLIKELY(process.fills)) fill_block(block, size, filled, request->zeroed);
  return (void *)block;
}

/* Most blocks are short, have the usual alignment, and meet no option or mode that adds to the
 * work. For those, malloc and free have a short cut each, which makes no calls to write or compare.
 */
enum { LONGEST_SHORT = 448, PLAIN_LEFT_LOG = 4 };

static inline bool heap_is_plain(void) { return !(heap_limit | (uintptr_t)poison_map); }

/* The bytes of a block's last word that are padding, given its boundary. */
static inline uint64_t padding_mask(unsigned boundary) {
  return ~(UINT64_MAX >> -boundary * 8 % 64);
}

CLEARS_REGISTERS void *heap_allocate(const struct request *request) {
  size_t size = request->size;
  if (UNLIKELY(size > LONGEST_SHORT || request->alignment || !ready || !heap_is_plain() ||
               process.fills || options.max_malloc_fill_size < LONGEST_SHORT))
    return allocate_any(request);
  size_t slot_size = slot_end(HEADER_BYTES, size);
  uintptr_t slot = from_nursery(slot_size, HEADER_BYTES, size) ?: from_arena(slot_size);
  if (UNLIKELY(!slot)) return allocate_any(request);
  uintptr_t block = slot + HEADER_BYTES, first = align_up(block + size, 8);
  uint64_t contents = request->zeroed ? 0 : EACH_BYTE * options.malloc_fill_byte;
  /* What this writes beyond the block is overwritten next. */
  for (uintptr_t at = block; at < first; at += sizeof(word_pair)) {
    *pair_at(at) = (word_pair){contents, contents};
    __asm__("" : "+r"(at)); /* or the compiler makes a call of the loop */
  }
  unsigned boundary = poison_exact ? size % 8 : 0;
  uint64_t padding = padding_mask(boundary);
  *word_at(first - 8) = (contents & ~padding) | (EACH_BYTE * RETTOKEN_MARK & padding);
  pairs_fill(first, slot + slot_size, RETTOKEN_HEAP);
  *word_at(first) = token_for(first, tag_of(RETTOKEN_HEAP, boundary));
  *word_at(slot) = (union block_info){.size = size,
                                      .left_log = PLAIN_LEFT_LOG,
                                      .allocated_by = request->stack_id,
                                      .mark = RETTOKEN_MARK}
                       .word;
  *word_at(block - 8) = token_for(block - 8, tag_of(request->family, 0));
  return (void *)block;
}

static inline bool is_in_heap(uintptr_t address) {
  return LIKELY(window_open_until(address)) || huge_has_header_at(address) || arena_holds(address);
}

static inline bool read_header(uintptr_t start, struct block *block) {
  if (UNLIKELY(start % HEAP_ALIGNMENT || !is_in_heap(start - HEADER_BYTES))) return false;
  if (UNLIKELY(damage_exists)) damage_mend_block(start);
  uint64_t tag = tag_at(start - 8);
  if (UNLIKELY(!is_tag(tag) || kind_of(tag) < RETTOKEN_HEAD_MALLOC)) return false;
  union block_info info = info_of(start);
  if (UNLIKELY(info.mark != RETTOKEN_MARK)) return false;
  *block = (struct block){start,
                          info.left_log ? info.size : large_of(start)->size,
                          kind_of(tag),
                          boundary_of(tag),
                          info.allocated_by,
                          info.freed_by};
  return true;
}

CLEARS_REGISTERS bool heap_block_at(const void *pointer, struct block *block) {
  return read_header((uintptr_t)pointer, block);
}

static inline uintptr_t find_damage(const struct block *block) {
  uintptr_t start = block->start, end = start + block->size, first = align_up(end, 8);
  uint64_t tag = tag_at(first);
  if (UNLIKELY(tag >> RETTOKEN_KIND_SHIFT != RETTOKEN_HEAP)) return end;
  /* A vector's annotation may have moved the boundary, and overwritten the padding. */
  if (boundary_of(tag) && boundary_of(tag) == end % 8) {
    uint64_t changed = (*word_at(first - 8) ^ EACH_BYTE * RETTOKEN_MARK) >> end % 8 * 8;
    if (UNLIKELY(changed)) return end + __builtin_ctzl(changed) / 8;
  }
  uintptr_t damaged = poison_first_damaged(first + 8, slot_end(start, block->size), RETTOKEN_HEAP);
  size_t left = left_side(info_of(start));
  if (damaged || left == HEADER_BYTES) return damaged;
  return poison_first_damaged(start - left, start - HEADER_BYTES, RETTOKEN_HEAP);
}

CLEARS_REGISTERS bool slot_mend_redzones(uintptr_t start) {
  union block_info info = info_of(start);
  struct block block = {.start = start, .size = info.left_log ? info.size : large_of(start)->size};
  /* find_damage lets the boundary move, for the sake of vectors. */
  uintptr_t end = start + block.size;
  if (!find_damage(&block) && boundary_of(tag_at(align_up(end, 8))) == (poison_exact ? end % 8 : 0))
    return false;
  if (left_side(info) > HEADER_BYTES)
    poison_fill(start - left_side(info), start - HEADER_BYTES, RETTOKEN_HEAP);
  poison_after(end, slot_end(start, block.size), RETTOKEN_HEAP);
  return true;
}

/* Tells a block whose head token was overwritten from a pointer that never was a block. An
 * underflow hits that token first, and may leave the info and the right redzone intact. */
static bool has_damaged_head_token(uintptr_t start) {
  if (start % HEAP_ALIGNMENT || !is_in_heap(start - HEADER_BYTES)) return false;
  union block_info info = info_of(start);
  uintptr_t after = align_up(start + info.size, 8);
  return info.mark == RETTOKEN_MARK && !is_tag(tag_at(start - HEADER_BYTES)) &&
         !is_tag(tag_at(start - 8)) && info.left_log && sys_readable(after) &&
         tag_at(after) == tag_of(RETTOKEN_HEAP, poison_exact ? info.size % 8 : 0);
}

uintptr_t heap_damage(const void *pointer) {
  struct block block;
  return read_header((uintptr_t)pointer, &block) ? find_damage(&block) : (uintptr_t)pointer - 1;
}

CLEARS_REGISTERS void heap_change_family(void *pointer, enum family family, size_t alignment) {
  uintptr_t head = (uintptr_t)pointer - 8;
  *word_at(head) = token_for(head, tag_of(family, alignment_class(alignment)));
  if (damage_exists) damage_note_new_header((uintptr_t)pointer);
}

void heap_change_stack_id(void *pointer, uint32_t allocated_by) {
  union block_info info = info_of((uintptr_t)pointer);
  info.allocated_by = allocated_by;
  *word_at((uintptr_t)pointer - HEADER_BYTES) = info.word;
  if (damage_exists) damage_note_new_header((uintptr_t)pointer);
}

CLEARS_REGISTERS void heap_resize_large(void *pointer, size_t size, bool guarded) {
  uintptr_t block = (uintptr_t)pointer;
  struct large *large = large_of(block);
  if (UNLIKELY(damage_exists)) {
    damage_mend_block(block);
    damage_forget_block(block);
  }
  uintptr_t old_end = block + large->size, old_limit = slot_end(block, large->size);
  if (token_is(align_up(old_end, 8), RETTOKEN_HEAP)) {
    memset((void *)old_end, 0, old_limit - old_end);
    if (poison_map) poison_map->clear(old_end, old_limit);
  }
  large->size = size;
  if (!guarded) return;
  poison_after(block + size, slot_end(block, size), RETTOKEN_HEAP);
  if (poison_map) poison_map->set(block + size, slot_end(block, size), RETTOKEN_HEAP);
}

static void count_block(const struct block *block) { live_bytes += block->size; }

size_t heap_live_bytes(void) {
  static struct lock lock;
  heap_init();
  lock_take(&lock);
  if (!heap_limit) {
    heap_for_each_live(count_block);
    heap_limit = SIZE_MAX;
  }
  lock_release(&lock);
  /* Another thread may free a block that the walk has missed. */
  intptr_t bytes = (intptr_t)__atomic_load_n(&live_bytes, __ATOMIC_RELAXED);
  return bytes < 0 ? 0 : bytes;
}

size_t heap_total_bytes(void) {
  size_t total = 0;
  struct range part;
  for (int area = 0; area < AREA_COUNT; area++)
    total += window.open_end[area] - window.area[area].start;
  for (size_t i = 0; (part = arena_outside(i)).start; i++) total += part.end - part.start;
  lock_take(&window.marks->large_lock);
  for (const struct large *huge = NULL; (huge = huge_after(huge));) total += huge->memory_size;
  lock_release(&window.marks->large_lock);
  return total;
}

static inline enum free_error check_free(const struct block *block, const struct claim *claim) {
  if (UNLIKELY(block->family != claim->family)) {
    if (block->family == FAMILY_FREED) return FREE_TWICE;
    if (options.alloc_dealloc_mismatch) return FREE_WRONG_FAMILY;
  } else if (claim->family != FAMILY_MALLOC && options.new_delete_type_mismatch &&
             ((claim->size != SIZE_UNKNOWN && claim->size != block->size) ||
              alignment_class(claim->alignment) != block->alignment_class)) {
    return FREE_WRONG_TYPE;
  }
  return find_damage(block) ? FREE_REDZONE_DAMAGED : FREE_OK;
}

/* Returns false if another thread has just freed the block. */
static inline bool mark_freed(uintptr_t start, union block_info info, uint32_t stack_id) {
  uint64_t freed = token_for(start - 8, tag_of(FAMILY_FREED, 0));
  if (LIKELY(__libc_single_threaded))
    *word_at(start - 8) = freed;
  else if (__atomic_exchange_n(word_at(start - 8), freed, __ATOMIC_ACQ_REL) == freed)
    return false;
  info.freed_by = stack_id;
  *word_at(start - HEADER_BYTES) = info.word;
  return true;
}

CLEARS_REGISTERS __attribute__((noinline)) static enum free_error
free_any(void *pointer, const struct claim *claim) {
  struct block block;
  uintptr_t start = (uintptr_t)pointer;
  if (UNLIKELY(!read_header(start, &block)))
    return has_damaged_head_token(start) ? FREE_REDZONE_DAMAGED : FREE_NOT_A_BLOCK;
  if (UNLIKELY(heap_before_free) && block.family != FAMILY_FREED) heap_before_free(&block);
  enum free_error error = check_free(&block, claim);
  if (error) return error;
  if (UNLIKELY(damage_exists)) damage_forget_block(start);
  union block_info info = info_of(start);
  if (!mark_freed(start, info, claim->stack_id)) return FREE_TWICE;
  if (UNLIKELY(heap_limit)) __atomic_sub_fetch(&live_bytes, block.size, __ATOMIC_RELAXED);
  if (UNLIKELY(!info.left_log)) {
    large_free(start);
    return FREE_OK;
  }
  poison_freed(start, align_up(start + block.size, 8));
  if (range_has(window.area[AREA_SMALL], start)) return FREE_OK;
  to_quarantine(start - left_side(info), slot_size_of(left_side(info), block.size));
  return FREE_OK;
}

/* Whether a short block's padding and redzone are as they were made. A vector's annotation may have
 * moved the boundary, which find_damage allows too. */
static inline bool has_intact_end(uintptr_t end, uintptr_t limit) {
  uintptr_t first = align_up(end, 8);
  uint64_t tag = tag_at(first);
  uint64_t padding = padding_mask(end % 8) & -(uint64_t)(boundary_of(tag) == end % 8);
  return tag >> RETTOKEN_KIND_SHIFT == RETTOKEN_HEAP &&
         !((*word_at(first - 8) ^ EACH_BYTE * RETTOKEN_MARK) & padding) &&
         tag_at(first + 8) == tag_of(RETTOKEN_HEAP, 0) &&
         pairs_are_tokens(align_down(first, 16) + 16, limit, RETTOKEN_HEAP);
}

/* Anything unusual, and so every error, is left to free_any. */
CLEARS_REGISTERS enum free_error heap_free(void *pointer, const struct claim *claim) {
  uintptr_t start = (uintptr_t)pointer, slot = start - HEADER_BYTES;
  bool in_nursery = window_has_open(AREA_SMALL, slot);
  if (UNLIKELY(start % HEAP_ALIGNMENT || !(in_nursery || window_has_open(AREA_ARENA, slot)) ||
               !heap_is_plain() || damage_exists || heap_before_free || claim->alignment ||
               tag_at(start - 8) != tag_of(claim->family, 0)))
    return free_any(pointer, claim);
  union block_info info = info_of(start);
  size_t size = info.size, slot_size = slot_end(HEADER_BYTES, size);
  if (UNLIKELY(info.mark != RETTOKEN_MARK || info.left_log != PLAIN_LEFT_LOG ||
               size > LONGEST_SHORT || (claim->size != SIZE_UNKNOWN && claim->size != size) ||
               !has_intact_end(start + size, slot + slot_size)))
    return free_any(pointer, claim);
  if (!mark_freed(start, info, claim->stack_id)) return FREE_TWICE;
  if (size > 8)
    pairs_fill(start, align_up(start + size, 8), RETTOKEN_FREED);
  else if (size)
    *word_at(start) = token_for(start, tag_of(RETTOKEN_FREED, 0));
  if (!in_nursery) to_quarantine(slot, slot_size);
  return FREE_OK;
}

bool slot_next_header(uintptr_t from, intptr_t step, size_t reach, struct block *block) {
  uintptr_t readable_page = UINTPTR_MAX;
  for (size_t distance = 0; distance <= reach; distance += HEAP_ALIGNMENT, from += step) {
    uintptr_t page = align_down(from - HEADER_BYTES, PAGE_BYTES);
    if (page != readable_page && !sys_readable(page)) return false;
    readable_page = page;
    if (marked(from - 8) && read_header(from, block)) return true;
  }
  return false;
}

bool heap_block_near(uintptr_t address, struct block *block) {
  uintptr_t large = large_holding(address), unit = align_down(address, HEAP_ALIGNMENT);
  if (large) return read_header(large, block);
  struct block after;
  bool has_before = slot_next_header(unit, -HEAP_ALIGNMENT, LARGE_BLOCK + 3 * PAGE_BYTES, block);
  if (has_before && address < block->start + block->size) return true;
  if (!slot_next_header(unit + HEAP_ALIGNMENT, HEAP_ALIGNMENT, PAGE_BYTES, &after))
    return has_before;
  /* Between two blocks, a live one is the likelier source of the pointer, and then the nearer. */
  bool before_freed = has_before && block->family == FAMILY_FREED;
  bool after_freed = after.family == FAMILY_FREED;
  if (!has_before || (before_freed != after_freed
                          ? before_freed
                          : after.start - address <= address - (block->start + block->size)))
    *block = after;
  return true;
}

/* The poison map cannot change until heap_after_fork, since heap_use_map needs the small lock. */
void heap_before_fork(void) {
  lock_take(&window.marks->small_lock);
  lock_take(&window.marks->large_lock);
  quarantine_lock();
  arena_before_fork();
  poison_before_fork();
}

void heap_after_fork(bool in_child) {
  poison_after_fork();
  arena_after_fork(in_child);
  quarantine_unlock();
  lock_release(&window.marks->large_lock);
  lock_release(&window.marks->small_lock);
}
