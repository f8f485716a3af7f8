/* Large blocks. Programs often touch little of one, so a freed one is not filled with tokens: its
 * whole pages are made inaccessible, and the fault handler reports their use. */
#include "base/process.h"
#include "base/window.h"
#include "heap/arena.h"
#include "heap/demand.h"
#include "heap/fill.h"
#include "heap/huge.h"
#include "heap/reuse.h"
#include "heap/slot.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
  /* Each protected block costs two mappings, of which a process may have 65,530. */
  MOST_QUARANTINED = 11 << 10,
  /* A runner keeps the nursery's pages, which pays for a block that each run fills. But a reset
   * looks at all of them, so larger blocks than this stay out. */
  LARGEST_IN_NURSERY = 8 << 20,
  /* Ends a huge block's mapping, and so any string that has run through its redzone. */
  TERMINATOR_BYTES = 16,
  /* Below this size, tokens cost less than protection if the memory stays in the cache. */
  WORTH_PROTECTING = 288 << 10,
  /* large_covering searches only this many of the newest blocks. */
  MOST_SEARCHED = 64,
  /* What stays in memory of a protected block: the pages that hold its redzones. */
  EDGE_BYTES = 3 * PAGE_BYTES,
};

/* All under the large lock. */
static struct large *oldest_freed, *newest_freed;
static size_t freed_bytes, freed_count, recent_count;

static bool protect(struct range pages, int protection) {
  int error = errno;
  bool done = mprotect((void *)pages.start, pages.end - pages.start, protection) == 0;
  errno = error;
  return done;
}

bool large_discard(struct range pages) {
  int error = errno;
  bool done = madvise((void *)pages.start, pages.end - pages.start, MADV_DONTNEED) == 0;
  errno = error;
  return done;
}

static bool replace(struct range pages, int protection) {
  int error = errno;
  bool done = mmap((void *)pages.start, pages.end - pages.start, protection,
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

/* Without MAP_NORESERVE the kernel refuses what it would refuse glibc's malloc. Less than the
 * window holds is always granted. */
bool large_is_hopeless(size_t size) {
  if (size < (size_t)4 << 30) return false;
  long start = SYS(mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (!sys_failed(start)) SYS(munmap, start, size);
  return sys_failed(start);
}

static uintptr_t block_in(uintptr_t memory, size_t alignment) {
  return align_up(memory + sizeof(struct large) + WIDEST_REDZONE, alignment);
}

/* Each of these three finds memory for the block that `draft` describes, and notes it there. */

static bool take_from_nursery(struct large *draft, size_t alignment) {
  lock_take(&window.marks->large_lock);
  uintptr_t old_mark = window.marks->mark[AREA_LARGE];
  draft->memory = window_take(AREA_LARGE, draft->memory_size, _Alignof(struct large));
  bool taken =
      draft->memory &&
      move_nursery_tail(old_mark, slot_end(block_in(draft->memory, alignment), draft->size));
  lock_release(&window.marks->large_lock);
  return taken;
}

/* Not with a poison map, which would need room for ever new addresses, nor in mode uninit, which
 * maps the fill over the block. */
static bool take_mapping(struct large *draft, size_t alignment) {
  if (draft->size < HUGE_BLOCK || alignment > PAGE_BYTES || poison_map || process.fills)
    return false;
  size_t used = slot_end(block_in(0, alignment), draft->size);
  size_t size = align_up(used + TERMINATOR_BYTES, PAGE_BYTES);
  lock_take(&window.marks->large_lock);
  uintptr_t memory = huge_map(size);
  lock_release(&window.marks->large_lock);
  if (!memory) return false;
  if (used % PAGE_BYTES)
    poison_fill(memory + used, memory + size - TERMINATOR_BYTES, RETTOKEN_HEAP);
  draft->memory = memory;
  draft->memory_size = size;
  return draft->is_huge = true;
}

static bool take_from_arena(struct large *draft) {
  return (draft->memory = arena_allocate_large(draft->memory_size)) != 0;
}

CLEARS_REGISTERS uintptr_t large_allocate(size_t size, size_t alignment, bool zeroed) {
  struct window_marks *marks = window.marks;
  alignment = greater(alignment, _Alignof(struct large));
  struct large draft = {
      .memory_size = align_up(slot_end(block_in(0, 1), size) + alignment, _Alignof(struct large)),
      .size = size,
      .is_of_runner = this_run.by_reset};
  /* The nursery's memory is never used again, so it is wasted on a loop. */
  bool may_nurse = !reuse_has_begun && !(zeroed && fill_spares_nursery(size));
  bool nurses_first = may_nurse && size < LARGEST_IN_NURSERY;
  if (!(nurses_first && take_from_nursery(&draft, alignment)) && !take_mapping(&draft, alignment) &&
      !(may_nurse && !nurses_first && take_from_nursery(&draft, alignment)) &&
      !take_from_arena(&draft))
    return 0;
  if (!range_has(window.area[AREA_LARGE], draft.memory)) arena_note_use((intptr_t)size);

  uintptr_t block = block_in(draft.memory, alignment);
  struct large *large = large_of(block);
  lock_take(&marks->large_lock);
  *large = draft;
  large->next = marks->large_blocks;
  if (large->is_huge) huge_add(large);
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
  if (freed.is_huge) {
    if (poison_map) poison_map->clear(freed.memory, freed.memory + freed.memory_size);
    huge_unmap(large);
    return;
  }
  /* Pages that stay inaccessible must not be used again. */
  if (freed.is_protected && !protect(pages, PROT_READ | PROT_WRITE)) return;
  if (freed.is_mapped && !replace(pages, PROT_READ | PROT_WRITE)) return;
  /* jemalloc gives a slot that is worth protecting pages of its own. If those at its edges stayed
   * in memory, then in time most of the arena's would. */
  struct range own_pages = {align_down(freed.memory, PAGE_BYTES), align_up(end, PAGE_BYTES)};
  bool is_zero = freed.is_protected && large_discard(own_pages);
  if (!is_zero && (freed.is_mapped || freed.is_discarded)) {
    memset(large, 0, pages.start - (uintptr_t)large);
    memset((void *)pages.end, 0, end - pages.end);
  } else if (!is_zero) {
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
      freed_bytes -= large->size;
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

bool large_may_remap(const struct large *large) {
  return large->is_huge && large->is_of_runner == this_run.by_reset;
}

void large_free(uintptr_t block) {
  struct large *large = large_of(block);
  struct range pages = whole_pages(large);
  uintptr_t end = align_up(block + large->size, 8);
  bool in_nursery = range_has(window.area[AREA_LARGE], block);
  demand_note_release(large->size);
  size_t smallest_protected =
      reuse_is_quick && !large->is_mapped ? WORTH_PROTECTING : reuse_smallest_large;
  large->is_discarded = large_may_remap(large) && replace(pages, PROT_NONE);
  large->is_protected =
      large->is_discarded || (large->size >= smallest_protected && protect(pages, PROT_NONE));
  if (large->is_protected) {
    poison_freed(block, pages.start);
    poison_freed(pages.end, end);
    /* Under a fuzzer the nursery's pages are kept: the run ends soon, and the next may use them. */
    if (!large->is_discarded && (!in_nursery || !process.fuzzed))
      large->is_discarded = large_discard(pages);
  } else {
    poison_freed(block, end);
  }
  demand_note_kept(in_nursery && process.fuzzed ? (intptr_t)large->size : resident_bytes(large));
  if (in_nursery) return;
  arena_note_use(-(intptr_t)large->size);
  lock_take(&window.marks->large_lock);
  *(newest_freed ? &newest_freed->freed_after : &oldest_freed) = large;
  newest_freed = large;
  freed_bytes += large->size;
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

struct large *large_covering(uintptr_t start, size_t size) {
  if (!window.marks || !lock_try(&window.marks->large_lock)) return NULL;
  struct large *large = huge_holding(start) ?: search(start, MOST_SEARCHED);
  uintptr_t block = large ? block_of_large(large) : 0;
  bool covered = large && range_covers((struct range){block, block + large->size}, start, size) &&
                 !token_is(block - 8, FAMILY_FREED);
  lock_release(&window.marks->large_lock);
  return covered ? large : NULL;
}

bool heap_covers(uintptr_t start, size_t size) { return large_covering(start, size) != NULL; }
