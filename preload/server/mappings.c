/* A run's own mappings are unmapped after it. Of the snapshot's it may change only what can be
 * changed back: it may take rights away, drop pages, and unmap, which becomes taking all rights. */
#include "server/descriptors.h"
#include "server/pages.h"
#include "server/undo.h"

#include <errno.h>
#include <sys/mman.h>

enum { MOST_RANGES = 1024 };

struct ranges {
  size_t count;
  struct range items[MOST_RANGES];
};

static struct ledger {
  struct ranges made;      /* may include parts that were unmapped again */
  struct ranges protected; /* each within one of the snapshot's mappings */
  struct ranges hidden;    /* those of them that the program takes for unmapped */
} * ledger;

bool mappings_prepare(void) { return (ledger = sys_map(sizeof *ledger, true)) != NULL; }

void mappings_begin(void) {
  ledger->made.count = ledger->protected.count = ledger->hidden.count = 0;
}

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

static void add(struct ranges *ranges, struct range range) {
  if (!holding(ranges, range)) ranges->items[ranges->count++] = range;
}

static long make(const struct call *call, long size) {
  long start = call_make(call);
  if (!sys_failed(start)) add(&ledger->made, pages_at(start, size));
  return start;
}

static long judge_mmap(const struct call *call, struct range range) {
  long flags = call->argument[3];
  enum descriptor_kind source =
      flags & MAP_ANONYMOUS ? DESCRIPTOR_NEW : descriptors_kind((int)call->argument[4]);
  bool shares_writes = (flags & MAP_TYPE) != MAP_PRIVATE && (call->argument[2] & PROT_WRITE);
  if ((flags & (MAP_GROWSDOWN | MAP_HUGETLB)) || source == DESCRIPTOR_OWN ||
      source == DESCRIPTOR_OUTPUT || (source != DESCRIPTOR_NEW && shares_writes) ||
      (range.start && touches(&ledger->hidden, range)) ||
      ((flags & MAP_FIXED) && !holding(&ledger->made, range)))
    return CALL_REFUSED;
  return make(call, call->argument[1]);
}

static long judge_on_made(const struct call *call, struct range range, struct range *made) {
  if (call->number == SYS_mremap)
    return call->argument[3] & ~MREMAP_MAYMOVE ? CALL_REFUSED : make(call, call->argument[2]);
  long result = call_make(call);
  if (call->number == SYS_munmap && result == 0 && range.start == made->start &&
      range.end == made->end)
    *made = ledger->made.items[--ledger->made.count];
  return result;
}

static long protect(const struct mapping *mapping, struct range range, long protection) {
  if (protection & ~mapping->protection) return CALL_REFUSED;
  add(&ledger->protected, range);
  return SYS(mprotect, range.start, range.end - range.start, protection);
}

static bool ledger_is_full(void) {
  return ledger->made.count == MOST_RANGES || ledger->protected.count == MOST_RANGES ||
         ledger->hidden.count == MOST_RANGES;
}

static long judge_within(const struct call *call, const struct mapping *mapping,
                         struct range range) {
  long detail = call->argument[2];
  if (call->number == SYS_mprotect) return protect(mapping, range, detail);
  if (call->number == SYS_munmap) {
    add(&ledger->hidden, range);
    return protect(mapping, range, PROT_NONE);
  }
  if (call->number != SYS_madvise) return CALL_REFUSED;
  if (detail < MADV_DONTNEED || detail == MADV_HUGEPAGE || detail == MADV_NOHUGEPAGE) return 0;
  if (detail != MADV_DONTNEED || !mapping_is_tracked(mapping)) return CALL_REFUSED;
  pages_note_dropped(range);
  return SYS(madvise, range.start, range.end - range.start, detail);
}

/* The range may run through several mappings. */
static long judge_on_old(const struct call *call, struct range range) {
  long result = touches(&ledger->hidden, range) ? CALL_REFUSED : 0;
  while (result == 0 && range.start < range.end) {
    const struct mapping *mapping = pages_mapping_at(range.start);
    if (!mapping || ledger_is_full()) return CALL_REFUSED;
    struct range part = {range.start, lesser(range.end, mapping->range.end)};
    result = judge_within(call, mapping, part);
    range.start = part.end;
  }
  return result;
}

long mappings_judge(const struct call *call) {
  struct range range = pages_at(call->argument[0], call->argument[1]);
  if (ledger_is_full()) return CALL_REFUSED;
  if (call->number == SYS_mmap) return judge_mmap(call, range);
  if (range.start % PAGE_BYTES || range.end <= range.start) return CALL_REFUSED;
  struct range *made = holding(&ledger->made, range);
  return made ? judge_on_made(call, range, made) : judge_on_old(call, range);
}

bool mappings_undo(void) {
  bool done = true;
  for (size_t i = 0; i < ledger->made.count; i++) {
    struct range range = ledger->made.items[i];
    done &= SYS(munmap, range.start, range.end - range.start) == 0;
  }
  for (size_t i = 0; i < ledger->protected.count; i++) {
    struct range range = ledger->protected.items[i];
    done &= SYS(mprotect, range.start, range.end - range.start,
                pages_mapping_at(range.start)->protection) == 0;
  }
  mappings_begin();
  return done;
}
