/* Programs poison whole arenas again and again, and touch little of them. So a large region gets
 * tokens only at its ends, and its middle is deferred: it gets them as the program unpoisons memory
 * nearby. The cost of a call then does not grow with the region. */
#include "pools/pools.h"

#include "base/lock.h"
#include "base/process.h"
#include "heap/heap.h"
#include "poison/fake_frames.h"
#include "pools/aside.h"
#include "pools/frames.h"
#include "pools/words.h"

enum {
  MARGIN = 1 << 10,        /* good memory has at least this much of a region's tokens beside it */
  SMALL_REGION = 16 << 10, /* up to this size, a region gets all of its tokens at once */
};

bool pools_in_use;
static bool has_revealing_unit, has_other_unit;

/* Under the lock. The ranges are whole words. One that finds no room is left without poison. */
static struct deferred {
  struct range range;
  unsigned kind;
} deferred[128];
static size_t deferred_count;
static struct lock lock;

/* Another process or a file would see tokens in these. The last grows to cover any more. */
static struct range shared[16];
static size_t shared_count;

static bool overlap(struct range range, uintptr_t start, uintptr_t end) {
  return range.start < end && start < range.end;
}

static bool is_shared(uintptr_t start, uintptr_t end) {
  for (size_t i = 0; i < __atomic_load_n(&shared_count, __ATOMIC_RELAXED); i++)
    if (overlap(shared[i], start, end)) return true;
  return false;
}

static void defer(uintptr_t start, uintptr_t end, unsigned kind) {
  if (start < end && deferred_count < COUNT_OF(deferred))
    deferred[deferred_count++] = (struct deferred){{start, end}, kind};
}

/* Takes a range out of the deferred ones. Where it comes within `margin` of one, that gets tokens
 * up to twice as far, so that the next few items of a pool need no more. */
static void take_out(uintptr_t start, uintptr_t end, size_t margin) {
  if (!__atomic_load_n(&deferred_count, __ATOMIC_RELAXED)) return;
  start = align_down(start, 8), end = align_up(end, 8);
  lock_take(&lock);
  for (size_t i = deferred_count; i-- > 0;) {
    struct range old = deferred[i].range;
    unsigned kind = deferred[i].kind;
    if (!overlap((struct range){old.start - margin, old.end + margin}, start, end)) continue;
    uintptr_t below = lesser(start, old.end), above = greater(end, old.start);
    uintptr_t low = greater(old.start, lesser(start - 2 * margin, below));
    uintptr_t high = lesser(old.end, greater(end + 2 * margin, above));
    if (low < below) words_poison(low, below, kind);
    if (above < high) words_poison(above, high, kind);
    /* The count stays above 0 until here, so that no other thread passes the lock by. */
    deferred[i] = deferred[--deferred_count];
    defer(old.start, low, kind);
    defer(high, old.end, kind);
  }
  lock_release(&lock);
}

static void before_free(const struct block *block) {
  take_out(block->start, block->start + block->size, 0);
  words_unpoison(block->start, align_up(block->start + block->size, 8));
  if (block->size >= PAGE_BYTES) words_forget(block->start, block->start + block->size);
}

bool pools_can_poison(void) {
  return has_revealing_unit && !has_other_unit && poison_in_band && !process.under_memcheck;
}

void pools_add_unit(unsigned flags) {
  if (flags & RETTOKEN_UNIT_REVEALS) {
    has_revealing_unit = true;
  } else if (!has_other_unit) {
    has_other_unit = true;
    pools_release(0, (size_t)1 << ADDRESS_BITS);
  }
}

void pools_poison(uintptr_t start, uintptr_t end, unsigned kind) {
  if (start >= end || end >> ADDRESS_BITS || !pools_can_poison() || is_shared(start, end)) return;
  if (UNLIKELY(!pools_in_use)) {
    heap_before_free = before_free;
    pools_in_use = fake_frames_hold_pools = true;
  }
  uintptr_t stack_end = frames_stack_end(start);
  if (stack_end && !frames_flag(start, stack_end)) return;
  if (stack_end || end - start <= SMALL_REGION || fake_frames_area_holding(start).start) {
    words_poison(start, end, kind);
    return;
  }
  uintptr_t low = align_up(start + 2UL * MARGIN, 8), high = align_down(end - 2UL * MARGIN, 8);
  words_poison(start, low, kind);
  words_poison(high, end, kind);
  take_out(low, high, 0);
  lock_take(&lock);
  defer(low, high, kind);
  lock_release(&lock);
}

void pools_unpoison(uintptr_t start, uintptr_t end) {
  if (!pools_in_use || start >= end) return;
  take_out(start, end, MARGIN);
  /* Stale tokens must not bring old contents back into a new frame. */
  uintptr_t stack_end = frames_stack_end(start);
  if (stack_end && end <= stack_end &&
      poison_next_mark(align_down(start, 8), align_up(end, 8)) < end)
    frames_flag(start, stack_end);
  words_unpoison(start, end);
}

void pools_reveal(uintptr_t start, size_t size) {
  if (pools_in_use && size) words_unpoison(start, align_up(start + size, 8));
}

void pools_release(uintptr_t start, size_t size) {
  if (!pools_in_use || start + size <= start) return;
  uintptr_t end = align_up(start + size, 8);
  take_out(start, end, 0);
  words_unpoison(start, end);
  words_forget(start, end);
}

void pools_note_mapping(uintptr_t start, size_t size, bool is_shared_now) {
  uintptr_t end = start + size;
  if (pools_in_use) {
    take_out(start, end, 0);
    words_forget(start, end);
  }
  if (!is_shared_now && !is_shared(start, end)) return;
  lock_take(&lock);
  for (size_t i = shared_count; i-- > 0;)
    if (start <= shared[i].start && shared[i].end <= end) shared[i] = shared[--shared_count];
  if (is_shared_now && shared_count < COUNT_OF(shared)) {
    shared[shared_count++] = (struct range){start, end};
  } else if (is_shared_now) {
    struct range *last = &shared[shared_count - 1];
    *last = (struct range){lesser(last->start, start), greater(last->end, end)};
  }
  lock_release(&lock);
}

bool pools_is_shared(uintptr_t address) { return is_shared(address, address + 1); }

uintptr_t pools_find_deferred(uintptr_t start, size_t size) {
  uintptr_t first = 0;
  if (!pools_in_use || !size) return 0;
  lock_take(&lock);
  for (size_t i = 0; i < deferred_count; i++)
    if (overlap(deferred[i].range, start, first ?: start + size))
      first = greater(deferred[i].range.start, start);
  lock_release(&lock);
  return first;
}

bool pools_hold(uintptr_t byte) { return pools_in_use && words_hold(byte); }

bool pools_clear_if_stale(uintptr_t byte) {
  uintptr_t stack_end = pools_hold(byte) ? frames_stack_end(byte) : 0;
  return stack_end && frames_clear_if_stale(byte, stack_end);
}

void pools_after_fork(void) {
  if (!pools_in_use && !shared_count) return;
  lock = (struct lock){LOCK_FREE};
  aside_after_fork();
}
