#include "leaks/mark.h"

#include "heap/heap.h"

#include <fcntl.h>
#include <string.h>

/* A pointer may be misaligned, as in a packed structure, and have a tag in its top 16 bits. */
typedef uint64_t __attribute__((may_alias, aligned(1))) loose_word;
#define ADDRESS_MASK (((uint64_t)1 << 48) - 1)

enum state { UNREACHED, INDIRECT, REACHED };

struct entry {
  uintptr_t start, end;
  struct entry *next_pending;
  uint32_t stack_id;
  enum state state;
};

static struct marking {
  struct entry *entries; /* by rising address */
  size_t count, mapped;
  bool incomplete;
  struct entry *pending;      /* reached, but not yet scanned */
  const struct entry *leaked; /* the block being scanned, if it is a leak itself */
  uintptr_t readable_page;
} marking;

static void add_block(const struct block *block) {
  if ((marking.count + 1) * sizeof(struct entry) > marking.mapped) {
    struct entry *larger = marking.incomplete ? NULL : sys_map(2 * marking.mapped, false);
    marking.incomplete = !larger;
    if (!larger) return;
    memcpy(larger, marking.entries, marking.mapped);
    sys_unmap(marking.entries, marking.mapped);
    marking.entries = larger;
    marking.mapped *= 2;
  }
  marking.entries[marking.count++] = (struct entry){block->start, block->start + block->size, NULL,
                                                    block->allocated_by, UNREACHED};
}

static void reach(struct entry *entry) {
  entry->state = REACHED;
  entry->next_pending = marking.pending;
  marking.pending = entry;
}

bool mark_begin(bool (*is_exempt)(uint32_t stack_id)) {
  marking = (struct marking){.entries = sys_map(PAGE_BYTES, false), .mapped = PAGE_BYTES};
  if (!marking.entries) return false;
  heap_for_each_live(add_block);
  for (size_t i = 0; i < marking.count; i++)
    if (is_exempt(marking.entries[i].stack_id)) reach(&marking.entries[i]);
  if (marking.incomplete) sys_unmap(marking.entries, marking.mapped);
  return !marking.incomplete;
}

/* `address` is not below the first block. The address just after a block leads to it too. */
static void follow(uintptr_t address) {
  struct entry *entry = marking.entries;
  for (size_t count = marking.count; count > 1; count -= count / 2)
    if (entry[count / 2].start <= address) entry += count / 2;
  if (address > entry->end || entry->state != UNREACHED || entry == marking.leaked) return;
  if (marking.leaked)
    entry->state = INDIRECT;
  else
    reach(entry);
}

static void scan(uintptr_t start, uintptr_t end) {
  if (!marking.count) return;
  struct range heap = {marking.entries[0].start, marking.entries[marking.count - 1].end + 1};
  for (uintptr_t at = start; at + sizeof(loose_word) <= end; at++) {
    uintptr_t address = *(const loose_word *)at & ADDRESS_MASK;
    if (UNLIKELY(range_has(heap, address))) follow(address);
  }
}

/* The kernel reads a page for us even if the program has made it inaccessible. */
static void scan_protected(uintptr_t start, uintptr_t end) {
  char copy[PAGE_BYTES];
  long fd = SYS(open, "/proc/self/mem", O_RDONLY | O_CLOEXEC);
  if (fd < 0) return;
  long size = SYS(pread64, fd, copy, end - start, start);
  SYS(close, fd);
  if (size > 0) scan((uintptr_t)copy, (uintptr_t)copy + size);
}

void mark_from(struct range root) {
  uintptr_t unscanned = root.start;
  for (uintptr_t page = align_down(root.start, PAGE_BYTES); page < root.end; page += PAGE_BYTES) {
    if (page == marking.readable_page || sys_readable(page)) {
      marking.readable_page = page;
      continue;
    }
    scan(unscanned, page);
    unscanned = lesser(page + PAGE_BYTES, root.end);
    scan_protected(greater(page, root.start), unscanned);
  }
  scan(unscanned, root.end);
}

bool mark_owns(uintptr_t page) { return page - (uintptr_t)marking.entries < marking.mapped; }

bool mark_end(struct leaks *leaks) {
  for (struct entry *entry; (entry = marking.pending);) {
    marking.pending = entry->next_pending;
    mark_from((struct range){entry->start, entry->end});
  }
  const struct entry *end = marking.entries + marking.count;
  size_t count = 0;
  for (const struct entry *entry = marking.entries; entry < end; entry++) {
    if (entry->state == REACHED) continue;
    marking.leaked = entry;
    mark_from((struct range){entry->start, entry->end});
    count++;
  }
  size_t mapped = (count + 1) * sizeof(struct leak);
  *leaks = (struct leaks){sys_map(mapped, false), 0, mapped};
  for (const struct entry *entry = marking.entries; leaks->items && entry < end; entry++)
    if (entry->state != REACHED)
      leaks->items[leaks->count++] =
          (struct leak){entry->end - entry->start, 1, entry->stack_id, entry->state == INDIRECT};
  sys_unmap(marking.entries, marking.mapped);
  return leaks->items != NULL;
}
