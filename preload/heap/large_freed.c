/* Freed large blocks, and their quarantine. Programs often touch little of one, so it is not filled
 * with tokens: its whole pages are made inaccessible, and the fault handler reports their use. */
#include "base/process.h"
#include "base/window.h"
#include "heap/arena.h"
#include "heap/demand.h"
#include "heap/huge.h"
#include "heap/reuse.h"
#include "heap/slot.h"
#include "heap/sparse.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
  /* Each protected block costs two mappings, of which a process may have 65,530. */
  MOST_QUARANTINED = 11 << 10,
  /* Below this size, tokens cost less than protection if the memory stays in the cache. */
  WORTH_PROTECTING = 288 << 10,
  /* What stays in memory of a protected block: the pages that hold its redzones. */
  EDGE_BYTES = 3 * PAGE_BYTES,
  /* How much of the quarantine of a loop may keep its pages for later blocks. */
  MOST_WARM_BYTES = 32 << 20,
};

/* All under the large lock. */
static struct large *oldest_freed, *newest_freed;
static size_t freed_bytes, freed_count, recent_count;

static size_t warm_bytes; /* of the blocks with is_warm */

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

/* Of a freed block. */
static intptr_t resident_bytes(const struct large *large) {
  return large->is_protected ? EDGE_BYTES : (intptr_t)large->memory_size;
}

/* Zeroes the slot of a freed block, which is accessible again. jemalloc gives a slot that is worth
 * protecting pages of its own. Those at its edges are dropped too, or in time most of the arena's
 * would be in memory. */
static void clear_slot(struct large *large) {
  struct range pages = whole_pages(large);
  uintptr_t end = slot_end(block_of_large(large), large->size);
  struct range own_pages = {align_down(large->memory, PAGE_BYTES), align_up(end, PAGE_BYTES)};
  if (large->is_warm) {
    __atomic_sub_fetch(&warm_bytes, large->size, __ATOMIC_RELAXED);
    sparse_wipe(own_pages, false);
    return;
  }
  if (large->is_protected && large_discard(own_pages)) return;
  if (large->is_mapped || large->is_discarded) {
    memset(large, 0, pages.start - (uintptr_t)large);
    memset((void *)pages.end, 0, end - pages.end);
  } else {
    memset(large, 0, end - (uintptr_t)large);
  }
}

static void give_back(struct large *large) {
  struct large freed = *large;
  demand_note_kept(-resident_bytes(large));
  if (!freed.is_huge) {
    /* Pages that stay inaccessible must not be used again. */
    if (freed.is_protected && !protect(whole_pages(large), PROT_READ | PROT_WRITE)) return;
    if (freed.is_mapped && !replace(whole_pages(large), PROT_READ | PROT_WRITE)) return;
    clear_slot(large);
  }
  if (poison_map) poison_map->clear(freed.memory, freed.memory + freed.memory_size);
  if (freed.is_huge)
    huge_unmap(large);
  else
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

static bool stays_warm(const struct large *large) {
  if (large->is_huge || !large_may_stay_warm(large->size) ||
      __atomic_load_n(&warm_bytes, __ATOMIC_RELAXED) + large->size > MOST_WARM_BYTES)
    return false;
  __atomic_add_fetch(&warm_bytes, large->size, __ATOMIC_RELAXED);
  return true;
}

/* Makes a freed block's whole pages inaccessible, if that pays, and mostly drops them. */
static void close_pages(struct large *large, bool in_nursery) {
  struct range pages = whole_pages(large);
  if (large_may_remap(large) && replace(pages, PROT_NONE)) {
    large->is_protected = large->is_discarded = true;
    return;
  }
  size_t smallest = reuse_is_quick && !large->is_mapped ? WORTH_PROTECTING : reuse_smallest_large;
  large->is_protected = large->size >= smallest && protect(pages, PROT_NONE);
  /* Under a fuzzer the nursery's pages are kept: the run ends soon, and the next may use them. */
  if (!large->is_protected || (in_nursery && process.fuzzed)) return;
  large->is_warm = !in_nursery && stays_warm(large);
  if (!large->is_warm) large->is_discarded = large_discard(pages);
}

void large_free(uintptr_t block) {
  struct large *large = large_of(block);
  struct range pages = whole_pages(large);
  bool in_nursery = range_has(window.area[AREA_LARGE], block);
  demand_note_release(large->size);
  close_pages(large, in_nursery);
  uintptr_t end = align_up(block + large->size, 8);
  if (large->is_protected) {
    poison_freed(block, pages.start);
    poison_freed(pages.end, end);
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

size_t large_freed_bytes(void) { return __atomic_load_n(&freed_bytes, __ATOMIC_RELAXED); }

void large_empty_quarantine(void) { shrink_quarantine(0, 0); }

bool large_open_freed_page(uintptr_t page) {
  if (!heap_protects(page) ||
      !protect((struct range){page, page + PAGE_BYTES}, PROT_READ | PROT_WRITE))
    return false;
  poison_freed(page, page + PAGE_BYTES);
  return true;
}
