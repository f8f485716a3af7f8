/* Calls that map memory. A run's own mappings are unmapped at its end. Of the snapshot's it may
 * change only what can be changed back: it may take rights away, drop pages, and unmap, for which
 * it gets the taking of all rights. */
#include "executor/syscalls/rules/memory.h"

#include "base/lock.h"
#include "base/thread.h"
#include "base/window.h"
#include "executor/memory/pages.h"
#include "executor/syscalls/rules/descriptors.h"
#include "executor/syscalls/run.h"

#include <sys/mman.h>

enum { MOST_RANGES = 1024 };

struct ranges {
  size_t count;
  struct range *items;
};

static struct range made_items[MOST_RANGES], protected_items[MOST_RANGES],
    hidden_items[MOST_RANGES], dropped_items[MOST_RANGES];

/* What the run has changed, under the lock. */
static struct {
  struct ranges made;      /* may include parts that were unmapped again */
  struct ranges protected; /* each within one of the snapshot's mappings */
  struct ranges hidden;    /* those of them that the program takes for unmapped */
  struct ranges dropped;   /* inaccessible pages that it takes for emptied */
} changed = {{0, made_items}, {0, protected_items}, {0, hidden_items}, {0, dropped_items}};
static struct lock lock;
static THREAD_LOCAL bool holds_lock;

static bool undo_mappings(void) {
  bool done = true;
  for (size_t i = 0; i < changed.made.count; i++) {
    struct range range = changed.made.items[i];
    done &= SYS(munmap, range.start, range.end - range.start) == 0;
  }
  for (size_t i = 0; i < changed.protected.count; i++) {
    struct range range = changed.protected.items[i];
    done &= SYS(mprotect, range.start, range.end - range.start,
                pages_mapping_at(range.start)->protection) == 0;
  }
  return done;
}

static void stop_pretending(void) {
  if (!holds_lock) lock_take(&lock);
  for (size_t i = 0; i < changed.dropped.count; i++) {
    struct range range = changed.dropped.items[i];
    SYS(madvise, range.start, range.end - range.start, MADV_DONTNEED);
  }
  for (size_t i = 0; i < changed.hidden.count; i++) {
    struct range range = changed.hidden.items[i];
    SYS(munmap, range.start, range.end - range.start);
  }
  if (!holds_lock) lock_release(&lock);
}

static const struct undo undo = {.undo = undo_mappings, .on_retiring = stop_pretending};

static struct range pages_at(long start, long size) {
  return (struct range){start, start + align_up(size, PAGE_BYTES)};
}

static struct range *holding(struct ranges *ranges, struct range range) {
  for (struct range *item = ranges->items + ranges->count; item-- > ranges->items;)
    if (range_covers(*item, range.start, range.end - range.start)) return item;
  return NULL;
}

static bool touches(const struct ranges *ranges, struct range range) {
  for (size_t i = 0; i < ranges->count; i++)
    if (ranges->items[i].start < range.end && range.start < ranges->items[i].end) return true;
  return false;
}

/* The end of the memory at `address` that has a protection; `address` itself if that has not. */
static uintptr_t accessible_until(uintptr_t address, int protection) {
  const struct mapping *mapping = pages_mapping_at(address);
  if (!mapping || mapping->shared || !(mapping->protection & protection)) return address;
  uintptr_t end = mapping->range.end;
  if (range_has(window.heap, address))
    end = lesser(end, greater(address, window_open_until(address)));
  for (size_t i = 0; i < changed.protected.count; i++)
    if (changed.protected.items[i].end > address)
      end = lesser(end, greater(address, changed.protected.items[i].start));
  return end;
}

size_t run_accessible_bytes(uintptr_t start, size_t size, int protection) {
  uintptr_t end = start;
  for (uintptr_t next; end - start < size && (next = accessible_until(end, protection)) > end;)
    end = next;
  return lesser(end - start, size);
}

static void add(struct ranges *ranges, struct range range) {
  if (!holding(ranges, range)) ranges->items[ranges->count++] = range;
}

static long make(struct call *call, long size) {
  long start = call_make(call);
  if (!sys_failed(start)) add(&changed.made, pages_at(start, size));
  return start;
}

static long judge_mmap(struct call *call, struct range range) {
  long flags = call->argument[3];
  bool of_file = !(flags & MAP_ANONYMOUS);
  enum descriptor_kind source = of_file ? run_descriptor_kind(call->argument[4]) : DESCRIPTOR_NEW;
  if ((flags & (MAP_GROWSDOWN | MAP_HUGETLB)) || source == DESCRIPTOR_OWN ||
      (range.start && touches(&changed.hidden, range)) ||
      ((flags & MAP_FIXED) && !holding(&changed.made, range)))
    return CALL_REFUSED;
  if (source != DESCRIPTOR_NEW && (flags & MAP_TYPE) != MAP_PRIVATE) run.has_effects = true;
  return make(call, call->argument[1]);
}

static long judge_on_made(struct call *call, struct range range, struct range *made) {
  if (call->number == SYS_mremap)
    return call->argument[3] & ~MREMAP_MAYMOVE ? CALL_REFUSED : make(call, call->argument[2]);
  long result = call_make(call);
  if (call->number == SYS_munmap && result == 0 && range.start == made->start &&
      range.end == made->end)
    *made = changed.made.items[--changed.made.count];
  return result;
}

static long protect(const struct mapping *mapping, struct range range, long protection) {
  if (protection & ~mapping->protection) return CALL_REFUSED;
  add(&changed.protected, range);
  return SYS(mprotect, range.start, range.end - range.start, protection);
}

static bool is_full(void) {
  return changed.made.count == MOST_RANGES || changed.protected.count == MOST_RANGES ||
         changed.hidden.count == MOST_RANGES || changed.dropped.count == MOST_RANGES;
}

/* Advice that changes how fast memory is, and nothing else that a program could notice. */
static bool is_only_a_hint(long advice) {
  return advice < MADV_DONTNEED || advice == MADV_HUGEPAGE || advice == MADV_NOHUGEPAGE ||
         advice == MADV_COLD;
}

static long judge_within(struct call *call, const struct mapping *mapping, struct range range) {
  long detail = call->argument[2];
  if (call->number == SYS_mprotect) return protect(mapping, range, detail);
  if (call->number == SYS_munmap) {
    add(&changed.hidden, range);
    return protect(mapping, range, PROT_NONE);
  }
  if (call->number != SYS_madvise) return CALL_REFUSED;
  if (is_only_a_hint(detail)) return 0;
  /* The kernel is free to keep such pages as they are. */
  if (detail == MADV_FREE && mapping->anonymous && mapping_is_tracked(mapping)) return 0;
  /* Such as the guard page of a thread's stack. To look at it, the run would have to retire. */
  if (detail == MADV_DONTNEED && mapping->protection == PROT_NONE) {
    add(&changed.dropped, range);
    return 0;
  }
  if (detail != MADV_DONTNEED || !mapping_is_tracked(mapping)) return CALL_REFUSED;
  pages_note_dropped(range);
  return SYS(madvise, range.start, range.end - range.start, detail);
}

/* The range may run through several mappings. */
static long judge_on_old(struct call *call, struct range range) {
  long result = touches(&changed.hidden, range) ? CALL_REFUSED : 0;
  while (result == 0 && range.start < range.end) {
    const struct mapping *mapping = pages_mapping_at(range.start);
    if (!mapping || is_full()) return CALL_REFUSED;
    struct range part = {range.start, lesser(range.end, mapping->range.end)};
    result = judge_within(call, mapping, part);
    range.start = part.end;
  }
  return result;
}

static long judge(struct call *call) {
  struct range range = pages_at(call->argument[0], call->argument[1]);
  if (is_full()) return CALL_REFUSED;
  if (call->number == SYS_mmap) return judge_mmap(call, range);
  /* The kernel rejects such a range or does nothing, except that mremap may copy a mapping. */
  if (range.start % PAGE_BYTES || range.end <= range.start)
    return call->number == SYS_mremap ? CALL_REFUSED : call_make(call);
  struct range *made = holding(&changed.made, range);
  return made ? judge_on_made(call, range, made) : judge_on_old(call, range);
}

/* A signal handler may map memory while the code that it has interrupted holds the lock. */
static long change_in_run(struct call *call) {
  if (holds_lock) return CALL_REFUSED;
  holds_lock = true;
  lock_take(&lock);
  run_note_change(&undo);
  long result = run.retired ? CALL_REFUSED : judge(call);
  lock_release(&lock);
  holds_lock = false;
  return result;
}

/* Children would share the contents of a shared mapping, rather than inherit them. */
static long map_in_start_up(struct call *call) {
  long protection = call->argument[2], flags = call->argument[3];
  if ((flags & MAP_TYPE) != MAP_PRIVATE && ((protection & PROT_WRITE) || (flags & MAP_ANONYMOUS)))
    return CALL_REFUSED;
  return (flags & MAP_ANONYMOUS) || start_up_has_opened(call->argument[4]) ? call_make(call)
                                                                           : CALL_REFUSED;
}
const struct rule rule_map = {.in_start_up = map_in_start_up, .in_run = change_in_run};

/* jemalloc tries MADV_DONTNEED and MADV_FREE as it starts. */
static long change_in_start_up(struct call *call) {
  long advice = call->argument[2];
  return call->number != SYS_madvise || is_only_a_hint(advice) || advice == MADV_DONTNEED ||
                 advice == MADV_FREE
             ? call_make(call)
             : CALL_REFUSED;
}
const struct rule rule_change_mapping = {.in_start_up = change_in_start_up,
                                         .in_run = change_in_run};

static long first_break; /* the end of the data segment, as the run found it */

static bool undo_break(void) { return SYS(brk, first_break) == first_break; }

/* Growth is taken back. What a lower break unmaps is gone. */
static long move_break(struct call *call) {
  static const struct undo undo_growth = {.undo = undo_break};
  if (!call->argument[0]) return call_make(call);
  if (!first_break) first_break = SYS(brk, 0);
  if (call->argument[0] < first_break) return CALL_REFUSED;
  run_note_change(&undo_growth);
  return call_make(call);
}
const struct rule rule_brk = {.in_start_up = call_make, .in_run = move_break};
