/* The header of a slot, and the two kinds of slot. For the heap's own files. */
#ifndef RETTOKEN_HEAP_SLOT_H
#define RETTOKEN_HEAP_SLOT_H

#include "common/options.h"
#include "heap/heap.h"
#include "heap/stack_depot.h"

enum {
  HEADER_BYTES = 16,
  WIDEST_REDZONE = 2048,
  /* From this size on, a freed block is protected by the page rather than filled. */
  LARGE_BLOCK = 64 << 10,
};

/* The first word of a slot's header. It has no room for the alignment class, which is kept in the
 * boundary bits of the head token. */
union block_info {
  uint64_t word;
  struct {
    uint64_t size : 16;    /* of a small block */
    uint64_t left_log : 4; /* the slot starts 1 << left_log before a small block; 0 if large */
    uint64_t allocated_by : STACK_ID_BITS, freed_by : STACK_ID_BITS;
    uint64_t mark : 8;
  };
};
_Static_assert(sizeof(union block_info) == 8, "the info is one marked word");

static inline union block_info info_of(uintptr_t block) {
  return (union block_info){*word_at(block - HEADER_BYTES)};
}

/* The width of the redzone on each side of a block: at least what ASan gives one of this size. */
static inline size_t redzone_for(size_t size) {
  size_t width = size <= 48      ? 16
                 : size <= 96    ? 32
                 : size <= 448   ? 64
                 : size <= 3968  ? 128
                 : size <= 16128 ? 256
                 : size <= 32256 ? 512
                 : size <= 64512 ? 1024
                                 : WIDEST_REDZONE;
  return greater(width, options.redzone);
}

/* The next slot's header makes up the rest of a small block's redzone. */
static inline size_t own_redzone(size_t size) {
  size_t width = redzone_for(size);
  return width > HEADER_BYTES && size < LARGE_BLOCK ? width - HEADER_BYTES : width;
}

static inline uintptr_t slot_end(uintptr_t block, size_t size) {
  return align_up(block + size + own_redzone(size), HEAP_ALIGNMENT);
}

/* The bytes from a slot's start to its block. */
static inline size_t left_side(union block_info info) {
  return info.left_log ? (size_t)1 << info.left_log : WIDEST_REDZONE;
}

/* Finds the nearest header among those at `from`, `from + step` and so on, for `reach` bytes. */
bool slot_next_header(uintptr_t from, intptr_t step, size_t reach, struct block *block);
/* Writes a live block's padding and redzones again. Returns whether they were damaged. */
bool slot_mend_redzones(uintptr_t start);

static inline void poison_freed(uintptr_t start, uintptr_t end) {
  if (LIKELY(poison_in_band)) poison_fill(start, end, RETTOKEN_FREED);
  if (UNLIKELY(poison_map)) poison_map->set(start, end, RETTOKEN_FREED);
}

/* Precedes the left redzone of a large block. */
struct large {
  struct large *previous, *next; /* among all large blocks, newest first */
  struct large *freed_after;     /* in the quarantine */
  uintptr_t memory;
  size_t memory_size, size;
  bool is_protected, is_discarded; /* its whole pages, after it is freed */
  bool is_huge;                    /* its memory is a mapping of its own; see huge.h */
  bool is_warm;      /* it is protected, but keeps its pages for the next block there */
  bool was_cleared;  /* by heap_clear_sparsely */
  bool is_of_runner; /* a runner has allocated it, so a reset will take it away */
  bool is_mapped;    /* its whole pages come from the file of fill.h */
} __attribute__((aligned(64)));

static inline struct large *large_of(uintptr_t block) {
  return (struct large *)(block - WIDEST_REDZONE) - 1;
}
static inline uintptr_t block_of_large(const struct large *large) {
  return (uintptr_t)(large + 1) + WIDEST_REDZONE;
}

static inline struct range whole_pages(const struct large *large) {
  uintptr_t block = block_of_large(large), start = align_up(block, PAGE_BYTES);
  return (struct range){start, greater(start, align_down(block + large->size, PAGE_BYTES))};
}

/* Whether a request is so large that the machine could never grant it. */
bool large_is_hopeless(size_t size);
/* Returns the block, with no poison yet, or 0. */
uintptr_t large_allocate(size_t size, size_t alignment, bool zeroed);
void large_free(uintptr_t block);
/* The start of the large block whose slot holds `address`, or 0. */
uintptr_t large_holding(uintptr_t address);
/* A live large block that is known to hold all of a range, or NULL. */
struct large *large_covering(uintptr_t start, size_t size);
/* Whether a freed block of this size may keep its pages for the next input of a loop. */
bool large_may_stay_warm(size_t size);
/* Whether a block's pages may be mapped anew. A reset could not undo that for the snapshot's. */
bool large_may_remap(const struct large *large);
/* Gives pages back to the kernel, after which they read as zero. It fails on locked ones. */
bool large_discard(struct range pages);
/* Keeps the blocks that were freed since the last call, and only so many of the rest. */
void large_keep_recent(size_t older_count);
void large_empty_quarantine(void);
/* The bytes of the blocks in the quarantine. */
size_t large_freed_bytes(void);
/* Makes a freed block's page accessible, and full of tokens. False for any other page. */
bool large_open_freed_page(uintptr_t page);

#endif
