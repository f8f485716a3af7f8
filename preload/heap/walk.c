/* Finds the live blocks by their head tokens, so that allocation need not keep a list. */
#include "base/window.h"
#include "heap/arena.h"
#include "heap/damage.h"
#include "heap/huge.h"
#include "heap/slot.h"

/* Whether the word before `start` is the token that ends a live block's header. Ask this before
 * reading the header: a freed block may keep that token when the rest has been overwritten. */
static bool has_live_head(uintptr_t start) {
  uint64_t tag = tag_at(start - 8);
  return is_tag(tag) && kind_of(tag) >= FAMILY_MALLOC && kind_of(tag) != FAMILY_FREED;
}

static void walk(struct range range, void (*visit)(const struct block *)) {
  uintptr_t readable_page = 0;
  for (uintptr_t header = range.start; header < range.end;) {
    uintptr_t page = align_down(header, PAGE_BYTES), start = header + HEADER_BYTES;
    if (page != readable_page && !sys_readable(page)) {
      header = page + PAGE_BYTES;
      continue;
    }
    readable_page = page;
    header = start;
    struct block block;
    if (!has_live_head(start) || !heap_block_at((void *)start, &block)) continue;
    visit(&block);
    header = align_up(start + block.size, HEAP_ALIGNMENT);
  }
}

static struct range part_of_heap(size_t index) {
  if (index >= AREA_COUNT) return arena_outside(index - AREA_COUNT);
  return (struct range){window.area[index].start, window.marks->mark[index]};
}

static bool is_live(const struct large *huge) { return has_live_head(block_of_large(huge)); }

/* Visits the live ones among the huge blocks from `huge` on that lie below `end`. Returns the next.
 */
static struct large *walk_huge(struct large *huge, uintptr_t end,
                               void (*visit)(const struct block *)) {
  struct block block;
  for (; huge && (uintptr_t)huge < end; huge = huge_after(huge))
    if (is_live(huge) && heap_block_at((void *)block_of_large(huge), &block)) visit(&block);
  return huge;
}

void heap_for_each_part(void (*visit)(struct range)) {
  struct range part;
  for (size_t i = 0; (part = part_of_heap(i)).start; i++) visit(part);
  /* The lock keeps other threads from unmapping them. */
  lock_take(&window.marks->large_lock);
  for (const struct large *huge = NULL; (huge = huge_after(huge));)
    if (is_live(huge)) visit((struct range){huge->memory, huge->memory + huge->memory_size});
  lock_release(&window.marks->large_lock);
}

void heap_for_each_live(void (*visit)(const struct block *)) {
  if (damage_exists) damage_mend_all();
  struct large *huge = huge_after(NULL);
  for (uintptr_t done = 0;;) {
    struct range lowest = {UINTPTR_MAX, 0}, part;
    for (size_t i = 0; (part = part_of_heap(i)).start; i++)
      if (part.start > done && part.start < lowest.start) lowest = part;
    huge = walk_huge(huge, lowest.start, visit);
    if (!lowest.end) return;
    walk(lowest, visit);
    done = lowest.start;
  }
}
