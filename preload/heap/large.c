/* Large blocks. Programs often touch little of one, so a freed one is not filled with tokens: its
 * whole pages are made inaccessible, and the fault handler reports their use. */
#include "base/process.h"
#include "base/window.h"
#include "heap/arena.h"
#include "heap/demand.h"
#include "heap/fill.h"
#include "heap/reuse.h"
#include "heap/slot.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
  /* Each protected block costs two mappings, of which a process may have 65,530. */
  MOST_QUARANTINED = 4096,
  /* Below this size, tokens cost less than protection if the memory stays in the cache. */
  WORTH_PROTECTING = 288 << 10,
  /* heap_covers searches only this many of the newest blocks. */
  MOST_SEARCHED = 64,
  /* What stays in memory of a protected block: the pages that hold its redzones. */
  EDGE_BYTES = 3 * PAGE_BYTES,
};

/* All under the large lock. */
static struct large *oldest_freed, *newest_freed;
static size_t freed_bytes, freed_count, recent_count;

static struct range whole_pages(const struct large *large) {
  uintptr_t block = block_of_large(large), start = align_up(block, PAGE_BYTES);
  return (struct range){start, greater(start, align_down(block + large->size, PAGE_BYTES))};
}

static bool protect(struct range pages, int protection) {
  int error = errno;
  bool done = mprotect((void *)pages.start, pages.end - pages.start, protection) == 0;
  errno = error;
  return done;
}

/* Fails on locked pages. */
static bool discard(struct range pages) {
  int error = errno;
  bool done = madvise((void *)pages.start, pages.end - pages.start, MADV_DONTNEED) == 0;
  errno = error;
  return done;
}

static bool replace(struct range pages) {
  int error = errno;
  bool done = mmap((void *)pages.start, pages.end - pages.start, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE, -1, 0) != MAP_FAILED;
  errno = error;
  return done;
}

/* The nursery is open to the end of the page that holds its mark. What follows the last slot there
 * is poisoned until the next block needs it. The caller holds the large lock. */
static bool move_nursery_tail(uintptr_t old_mark, uintptr_t last_slot_end) {
  uintptr_t old_end = align_up(old_mark, PAGE_BYTES), end = window.open_end[AREA_LARGE];
  uintptr_t start = greater(last_slot_end, end - PAGE_BYTES);
  if (poison_map && !poison_map->cover(old_mark, end)) return false;
  fill_renew_nursery(old_mark, old_end);
  poison_fill(start, end, RETTOKEN_HEAP);
  if (poison_map && old_mark < old_end) poison_map->clear(old_mark, old_end);
  if (poison_map && start < end) poison_map->set(start, end, RETTOKEN_HEAP);
  return true;
}

CLEARS_REGISTERS uintptr_t large_allocate(size_t size, size_t alignment, bool zeroed) {
  struct window_marks *marks = window.marks;
  alignment = greater(alignment, _Alignof(struct large));
  size_t before = sizeof(struct large) + WIDEST_REDZONE;
  size_t memory_size = align_up(slot_end(before, size) + alignment, _Alignof(struct large));
  lock_take(&marks->large_lock);
  uintptr_t old_mark = marks->mark[AREA_LARGE];
  uintptr_t memory = zeroed && fill_spares_nursery(size)
                         ? 0
                         : window_take(AREA_LARGE, memory_size, _Alignof(struct large));
  bool failed =
      memory && !move_nursery_tail(old_mark, slot_end(align_up(memory + before, alignment), size));
  lock_release(&marks->large_lock);
  if (failed) return 0;
  if (!memory && !(memory = arena_allocate_large(memory_size))) return 0;
  if (!range_has(window.area[AREA_LARGE], memory)) arena_note_use((intptr_t)size);

  uintptr_t block = align_up(memory + before, alignment);
  struct large *large = large_of(block);
  lock_take(&marks->large_lock);
  *large = (struct large){
      .next = marks->large_blocks, .memory = memory, .memory_size = memory_size, .size = size};
  if (large->next) large->next->previous = large;
  marks->large_blocks = large;
  lock_release(&marks->large_lock);
  demand_note_request(size);
  return block;
}

/* Of a freed block. */
static intptr_t resident_bytes(const struct large *large) {
  return large->is_protected ? EDGE_BYTES : (intptr_t)large->memory_size;
}

static void give_back(struct large *large) {
  struct large freed = *large;
  struct range pages = whole_pages(large);
  uintptr_t block = block_of_large(large), end = slot_end(block, freed.size);
  demand_note_kept(-resident_bytes(large));
  /* Pages that stay inaccessible must not be used again. */
  if (freed.is_protected && !protect(pages, PROT_READ | PROT_WRITE)) return;
  if (freed.is_mapped && !replace(pages)) return;
  if (freed.is_mapped || freed.is_discarded || (freed.is_protected && discard(pages))) {
    memset(large, 0, pages.start - (uintptr_t)large);
    memset((void *)pages.end, 0, end - pages.end);
  } else {
    memset(large, 0, end - (uintptr_t)large);
  }
  if (poison_map) poison_map->clear(freed.memory, freed.memory + freed.memory_size);
  arena_free_large(freed.memory, freed.memory_size);
}

/* Gives back the oldest freed blocks until the quarantine is within both limits. The newest is
 * exempt from the limit on bytes, since its pages mostly take no memory. */
static void shrink_quarantine(size_t bytes, size_t count) {
  for (;;) {
    lock_take(&window.marks->large_lock);
    struct large *large = oldest_freed;
    if (large && (freed_count > count || (freed_bytes > bytes && freed_count > 1))) {
      if (!(oldest_freed = large->freed_after)) newest_freed = NULL;
      freed_bytes -= large->memory_size;
      freed_count--;
      *(large->previous ? &large->previous->next : &window.marks->large_blocks) = large->next;
      if (large->next) large->next->previous = large->previous;
    } else {
      large = NULL;
    }
    lock_release(&window.marks->large_lock);
    if (!large) return;
    give_back(large);
  }
}

void large_free(uintptr_t block) {
  struct large *large = large_of(block);
  struct range pages = whole_pages(large);
  uintptr_t end = align_up(block + large->size, 8);
  bool in_nursery = range_has(window.area[AREA_LARGE], block);
  demand_note_release(large->size);
  size_t smallest_protected = reuse_is_quick && !large->is_mapped ? WORTH_PROTECTING : LARGE_BLOCK;
  large->is_protected = large->size >= smallest_protected && protect(pages, PROT_NONE);
  if (large->is_protected) {
    poison_freed(block, pages.start);
    poison_freed(pages.end, end);
    /* Under a fuzzer the nursery's pages are kept: the run ends soon, and the next may use them. */
    if (!in_nursery || !process.fuzzed) large->is_discarded = discard(pages);
  } else {
    poison_freed(block, end);
  }
  demand_note_kept(in_nursery && process.fuzzed ? (intptr_t)large->size : resident_bytes(large));
  if (in_nursery) return;
  arena_note_use(-(intptr_t)large->size);
  lock_take(&window.marks->large_lock);
  *(newest_freed ? &newest_freed->freed_after : &oldest_freed) = large;
  newest_freed = large;
  freed_bytes += large->memory_size;
  freed_count++;
  recent_count++;
  lock_release(&window.marks->large_lock);
  size_t bytes = (size_t)options.quarantine_size_mb << 20;
  shrink_quarantine(bytes, bytes ? MOST_QUARANTINED : 0);
}

void large_keep_recent(size_t older_count) {
  size_t count = __atomic_load_n(&recent_count, __ATOMIC_RELAXED) + older_count;
  __atomic_store_n(&recent_count, 0, __ATOMIC_RELAXED);
  if (__atomic_load_n(&freed_count, __ATOMIC_RELAXED) > count) shrink_quarantine(SIZE_MAX, count);
}

void large_empty_quarantine(void) { shrink_quarantine(0, 0); }

static struct large *search(uintptr_t address, size_t steps) {
  struct large *large = window.marks->large_blocks;
  for (; large && steps; large = large->next, steps--)
    if (address - large->memory < large->memory_size) return large;
  return NULL;
}

/* For fault handlers and reports: the holder of the lock may be the very code that was stopped. */
static bool take_lock_if_possible(void) {
  for (int tries = 0; tries < 1000; tries++) {
    if (lock_try(&window.marks->large_lock)) return true;
    SYS(sched_yield, 0);
  }
  return false;
}

uintptr_t large_holding(uintptr_t address) {
  bool locked = take_lock_if_possible();
  struct large *large = search(address, SIZE_MAX);
  if (locked) lock_release(&window.marks->large_lock);
  return large ? block_of_large(large) : 0;
}

bool heap_protects(uintptr_t address) {
  uintptr_t block = large_holding(address);
  return block && large_of(block)->is_protected && range_has(whole_pages(large_of(block)), address);
}

bool large_open_freed_page(uintptr_t page) {
  if (!heap_protects(page) ||
      !protect((struct range){page, page + PAGE_BYTES}, PROT_READ | PROT_WRITE))
    return false;
  poison_freed(page, page + PAGE_BYTES);
  return true;
}

bool heap_covers(uintptr_t start, size_t size) {
  if (!window.marks || !lock_try(&window.marks->large_lock)) return false;
  struct large *large = search(start, MOST_SEARCHED);
  uintptr_t block = large ? block_of_large(large) : 0;
  bool covered = large && range_covers((struct range){block, block + large->size}, start, size) &&
                 !token_is(block - 8, FAMILY_FREED);
  lock_release(&window.marks->large_lock);
  return covered;
}
