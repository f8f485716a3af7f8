#include "heap/damage.h"

#include "base/lock.h"
#include "base/window.h"
#include "heap/arena.h"
#include "heap/huge.h"
#include "heap/quarantine.h"
#include "heap/slot.h"

enum { BUCKETS = 2048, WAYS = 8, RECENT = 16 };

bool damage_exists, damage_is_fresh;

/* All under the lock. */
static struct records {
  /* The latest blocks, and the latest words of the redzones of globals. */
  uintptr_t recent[RECENT];
  struct saved_word {
    uintptr_t address;
    uint64_t value;
  } words[RECENT];
  size_t recent_count, word_count;
  /* A live block stays here until it is freed, since one check may stand for many writes. */
  struct saved_block {
    uintptr_t start;
    uint64_t info, head;
  } blocks[BUCKETS][WAYS];
} * records;
static struct lock lock;

void damage_init(void) {
  if (!(records = sys_map(sizeof *records, false))) sys_fatal("no memory to go on after errors");
  quarantine_keep_apart();
}

static struct saved_block *find(uintptr_t start, uintptr_t wanted) {
  struct saved_block *bucket = records->blocks[(start * 0x9e3779b97f4a7c15 >> 32) % BUCKETS];
  for (struct saved_block *saved = bucket; saved < bucket + WAYS; saved++)
    if (saved->start == wanted) return saved;
  return NULL;
}

static void mend_word(uintptr_t word, uint64_t value) {
  if (*word_at(word) == value) return;
  *word_at(word) = value;
  damage_is_fresh = false;
}

static void mend(const struct saved_block *saved) {
  if (!saved || !saved->start) return;
  uintptr_t start = saved->start;
  mend_word(start - HEADER_BYTES, saved->info);
  mend_word(start - 8, saved->head);
  if (slot_mend_redzones(start)) damage_is_fresh = false;
}

void damage_mend_block(uintptr_t start) {
  lock_take(&lock);
  mend(find(start, start));
  lock_release(&lock);
}

void damage_mend_recent(void) {
  lock_take(&lock);
  for (size_t i = 0; i < lesser(records->recent_count, RECENT); i++)
    mend(find(records->recent[i], records->recent[i]));
  /* A library may have been closed since. */
  for (size_t i = 0; i < lesser(records->word_count, RECENT); i++)
    if (sys_readable(records->words[i].address))
      mend_word(records->words[i].address, records->words[i].value);
  lock_release(&lock);
}

/* It takes no lock, since the other threads may have been stopped. */
void damage_mend_all(void) {
  for (size_t bucket = 0; bucket < BUCKETS; bucket++)
    for (size_t way = 0; way < WAYS; way++) mend(&records->blocks[bucket][way]);
}

static struct saved_block header_of(uintptr_t start) {
  return (struct saved_block){start, *word_at(start - HEADER_BYTES), *word_at(start - 8)};
}

void damage_note_new_header(uintptr_t start) {
  lock_take(&lock);
  struct saved_block *saved = find(start, start);
  if (saved) *saved = header_of(start);
  lock_release(&lock);
}

void damage_forget_block(uintptr_t start) {
  lock_take(&lock);
  struct saved_block *saved = find(start, start);
  if (saved) saved->start = 0;
  lock_release(&lock);
}

/* False if there is no room. */
static bool save_block(const struct block *block, struct range written) {
  uintptr_t start = block->start;
  if (block->family == FAMILY_FREED || written.start >= slot_end(start, block->size) ||
      written.end <= start - left_side(info_of(start)))
    return true;
  lock_take(&lock);
  struct saved_block *saved = find(start, start) ?: find(start, 0);
  if (saved && !saved->start) *saved = header_of(start);
  if (saved && records->recent[(records->recent_count - 1) % RECENT] != start)
    records->recent[records->recent_count++ % RECENT] = start;
  lock_release(&lock);
  damage_exists = damage_is_fresh = true;
  return saved;
}

/* Just beyond a large block's redzones lie the heap's own lists, which cannot be mended. */
static bool save_large_block(uintptr_t start, struct range written) {
  struct block block;
  return heap_block_at((void *)start, &block) && written.start >= start - WIDEST_REDZONE + 8 &&
         written.end <= slot_end(start, block.size) - 8 && save_block(&block, written);
}

static bool save_blocks(struct range written) {
  if (!window_open_until(written.start) && !arena_holds(written.start) &&
      !huge_holding(written.start))
    return true;
  uintptr_t large = large_holding(written.start) ?: large_holding(written.end - 1);
  if (large) return save_large_block(large, written);
  struct block block;
  uintptr_t from = align_down(written.start, HEAP_ALIGNMENT), end = written.end + WIDEST_REDZONE;
  if (slot_next_header(from, -HEAP_ALIGNMENT, LARGE_BLOCK + WIDEST_REDZONE, &block) &&
      !save_block(&block, written))
    return false;
  for (; from < end && slot_next_header(from + HEAP_ALIGNMENT, HEAP_ALIGNMENT, end - from, &block);
       from = block.start)
    if (!save_block(&block, written)) return false;
  return true;
}

/* A write to a token's low byte may leave a token with another tag, which would poison the end of
 * the object before it. A stack's or a pool's word may soon hold data, so it cannot be mended
 * later, and is erased now. */
static void save_or_erase_tokens(struct range written) {
  for (uintptr_t word = align_down(written.start, 8); word < written.end; word += 8) {
    if (!marked(word)) continue;
    uint64_t tag = tag_at(word);
    unsigned kind = is_tag(tag) ? kind_of(tag) : POISON_NONE;
    if (kind == RETTOKEN_GLOBAL) {
      lock_take(&lock);
      records->words[records->word_count++ % RECENT] = (struct saved_word){word, *word_at(word)};
      lock_release(&lock);
      damage_exists = damage_is_fresh = true;
    } else if (word >= written.start &&
               (kind_is_on_stack(kind) || kind == RETTOKEN_USER || kind == RETTOKEN_CONTAINER)) {
      *word_at(word) = 0;
    }
  }
}

bool damage_allow(uintptr_t start, size_t size, bool write) {
  struct range range = {start, start + size};
  if (range.end < start) return false;
  for (uintptr_t page = align_down(start, PAGE_BYTES); page < range.end; page += PAGE_BYTES)
    if (!sys_readable(page) && !large_open_freed_page(page)) return false;
  if (!write || !size) return true;
  if (damage_exists) damage_mend_recent();
  save_or_erase_tokens(range);
  return save_blocks(range);
}
