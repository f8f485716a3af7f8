/* Finds memory for large blocks, in the nursery, the arena or a mapping, and keeps their list. */
#include "base/process.h"
#include "base/window.h"
#include "heap/arena.h"
#include "heap/demand.h"
#include "heap/fill.h"
#include "heap/huge.h"
#include "heap/reuse.h"
#include "heap/slot.h"

#include <sys/mman.h>
#include <valgrind/valgrind.h>

enum {
  /* A smaller block gets memory that keeps its pages from one input to the next: the nursery's in a
   * runner, and the arena's in a loop. That pays if inputs fill it, but each page takes a look. */
  TOO_BIG_TO_KEEP = 8 << 20,
  /* Zeros at the end of a huge block's mapping stop a string that has run through its redzone. */
  TERMINATOR_BYTES = 16,
  /* large_covering searches only this many of the newest blocks. */
  MOST_SEARCHED = 64,
};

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

/* Not with a poison map or under Valgrind, which would need room for ever new addresses, nor in
 * mode uninit, which maps the fill over the block. */
static bool take_mapping(struct large *draft, size_t alignment) {
  if (draft->size < HUGE_BLOCK || alignment > PAGE_BYTES || poison_map || process.fills ||
      RUNNING_ON_VALGRIND)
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

bool large_may_stay_warm(size_t size) {
  return reuse_is_quick && size < TOO_BIG_TO_KEEP && !demand_is_watched && !process.fills;
}

static bool take_memory(struct large *draft, size_t alignment, bool zeroed) {
  /* The nursery's memory is never used again, so it is wasted on a loop. */
  bool may_nurse = !reuse_has_begun && !(zeroed && fill_spares_nursery(draft->size));
  if (draft->size >= TOO_BIG_TO_KEEP)
    return take_mapping(draft, alignment) || (may_nurse && take_from_nursery(draft, alignment)) ||
           take_from_arena(draft);
  if (large_may_stay_warm(draft->size) && !__atomic_load_n(&reuse_has_moved_huge, __ATOMIC_RELAXED))
    return take_from_arena(draft);
  return (may_nurse && take_from_nursery(draft, alignment)) || take_mapping(draft, alignment) ||
         take_from_arena(draft);
}

CLEARS_REGISTERS uintptr_t large_allocate(size_t size, size_t alignment, bool zeroed) {
  struct window_marks *marks = window.marks;
  alignment = greater(alignment, _Alignof(struct large));
  struct large draft = {
      .memory_size = align_up(slot_end(block_in(0, 1), size) + alignment, _Alignof(struct large)),
      .size = size,
      .is_of_runner = this_run.by_reset};
  if (!take_memory(&draft, alignment, zeroed)) return 0;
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
