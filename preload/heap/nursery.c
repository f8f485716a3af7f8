#include "heap/nursery.h"

#include "base/process.h"
#include "base/window.h"
#include "poison/poison.h"

#include <string.h>
#include <sys/mman.h>

enum {
  LEAST_SLACK = 32 << 10,
  SNAPSHOT_SLACK = 128 << 10,
  LONGEST_STEP = 64 << 10,
  /* From this size on, dropping pages costs less than copying them from the server to clear them.
   */
  WORTH_DROPPING = 3 * PAGE_BYTES,
};

/* The end of the slack that a forked run shares with the server. */
static uintptr_t inherited_end;

/* Opens the nursery up to `end`. All that is new becomes tokens, but for the bytes of `slot`. */
static bool open_until(uintptr_t end, struct range slot) {
  uintptr_t old = window.open_end[AREA_SMALL], first = greater(old, slot.end);
  end = lesser(align_up(end, PAGE_BYTES), nursery_end());
  if (end <= old) return true;
  if (!window_open(AREA_SMALL, end)) return false;
  if (!this_run.by_reset) sys_populate(align_down(first, PAGE_BYTES), end);
  poison_fill(old, greater(old, slot.start), RETTOKEN_HEAP);
  poison_fill(first, end, RETTOKEN_HEAP);
  if (poison_map) poison_map->set(old, end, RETTOKEN_HEAP);
  return true;
}

/* How much slack to open when `used` bytes have been handed out. A fork pays a page fault for each
 * page of it. A runner has most of the pages from earlier runs, and so gets to the most
 * slack sooner. */
static size_t slack_after(size_t used) {
  return greater(lesser(used / (this_run.by_reset ? 2 : 8), SNAPSHOT_SLACK), LEAST_SLACK);
}

/* Zeroes a range. Whole pages are dropped rather than written, since programs often touch little of
 * a big block. A runner must not drop pages, or a reset would take them for unwritten. */
static void clear(uintptr_t start, uintptr_t end) {
  uintptr_t first = align_up(start, PAGE_BYTES), last = align_down(end, PAGE_BYTES);
  if (!this_run.by_reset && first + WORTH_DROPPING <= last &&
      SYS(madvise, first, last - first, MADV_DONTNEED) == 0) {
    memset((void *)start, 0, first - start);
    start = last;
  }
  if (start < end) memset((void *)start, 0, end - start);
}

CLEARS_REGISTERS bool nursery_grow(uintptr_t slot, uintptr_t end) {
  uintptr_t old = window.marks->mark[AREA_SMALL], mark = align_up(end + POISON_AHEAD, PAGE_BYTES);
  uintptr_t open_end = window.open_end[AREA_SMALL];
  size_t used = old - window.area[AREA_SMALL].start;
  if (mark > open_end && !open_until(mark + slack_after(used), (struct range){slot, end}))
    return false;
  /* Memory that was closed is zero, unless an earlier run has had it. */
  clear(greater(old, slot), this_run.by_reset ? end : lesser(end, open_end));
  /* A run that has taken many pages will take more, so they are copied several at a time. */
  size_t step = lesser(used / 8, LONGEST_STEP);
  if (!this_run.by_reset && step >= 2 * PAGE_BYTES && mark - old < step && mark < inherited_end) {
    mark = lesser(align_down(old + step, PAGE_BYTES), inherited_end);
    sys_populate(old, mark);
  }
  window.marks->mark[AREA_SMALL] = mark;
  if (this_run.sampling) process.usage->small_bytes += mark - old;
  return true;
}

CLEARS_REGISTERS void nursery_prepare_runs(void) {
  /* If the lock is held, the snapshot has interrupted an allocation, and the nursery must be left
   * alone. */
  if (!lock_try(&window.marks->small_lock)) return;
  open_until(window.marks->mark[AREA_SMALL] + SNAPSHOT_SLACK, (struct range){0, 0});
  inherited_end = window.open_end[AREA_SMALL];
  lock_release(&window.marks->small_lock);
}

CLEARS_REGISTERS void nursery_renew_page(uintptr_t page) {
  poison_fill(page, page + PAGE_BYTES, RETTOKEN_HEAP);
}

/* Tokens stay in the slack, but a reset takes a poison map back to the snapshot, when that memory
 * was not poisoned yet. */
bool nursery_slack_outlasts_reset(void) { return !poison_map; }
