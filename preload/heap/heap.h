/* The heap: blocks between redzones, from a nursery, the arena or a mapping, through the
 * quarantine.
 *
 * block  The bytes that the program asked for.
 * slot   A block with its header and redzones:
 *
 *     | info | head token | block, padding | redzone |
 *
 * The first two words are the header. The info holds the size and two stack ids (slot.h). The head
 * token tells which family of functions allocated the block, or that it has been freed.
 *
 * The redzone of the slot before serves as a small block's left one. Large and over-aligned blocks
 * have their own. All of it is thread-safe and keeps errno. */
#ifndef RETTOKEN_HEAP_HEAP_H
#define RETTOKEN_HEAP_HEAP_H

#include "poison/poison.h"

enum family {
  FAMILY_MALLOC = RETTOKEN_HEAD_MALLOC,
  FAMILY_NEW = RETTOKEN_HEAD_NEW,
  FAMILY_NEW_ARRAY = RETTOKEN_HEAD_NEW_ARRAY,
  FAMILY_FREED = RETTOKEN_HEAD_FREED,
};

enum {
  HEAP_ALIGNMENT = 16,
  /* From this size on, a block may get a mapping of its own; see huge.h. */
  HUGE_BLOCK = 1 << 20,
};
#define SIZE_UNKNOWN ((size_t)-1)

struct block {
  uintptr_t start;
  size_t size;
  enum family family;
  unsigned alignment_class;        /* of what the program asked for */
  uint32_t allocated_by, freed_by; /* ids in the stack depot, or 0 */
};

struct request {
  size_t size;
  size_t alignment; /* a power of two, or 0 for the default */
  enum family family;
  bool zeroed;
  uint32_t stack_id;
};

/* What the program says of a block that it frees. */
struct claim {
  enum family family;
  size_t size; /* or SIZE_UNKNOWN */
  size_t alignment;
  uint32_t stack_id;
};

enum free_error {
  FREE_OK,
  FREE_NOT_A_BLOCK,
  FREE_TWICE,
  FREE_WRONG_FAMILY,
  FREE_WRONG_TYPE,
  FREE_REDZONE_DAMAGED,
};

/* Readies the process, the poison and the heap. The first allocation calls it if nothing has. */
void heap_init(void);

/* Makes `map` the process's map, and tells it of the nursery's blocks so far. */
void heap_use_map(const struct poison_map *map);

/* NULL if there is no memory. */
void *heap_allocate(const struct request *request);

/* A block is left alone if the result is an error. */
enum free_error heap_free(void *pointer, const struct claim *claim);

/* If set, it is called for a live block before heap_free checks it. */
extern void (*heap_before_free)(const struct block *block);

/* The block, live or freed, that starts at `pointer`. */
bool heap_block_at(const void *pointer, struct block *block);
/* After FREE_REDZONE_DAMAGED: a byte of the block's padding or redzones that was overwritten. */
uintptr_t heap_damage(const void *pointer);
void heap_change_family(void *pointer, enum family family, size_t alignment);
void heap_change_stack_id(void *pointer, uint32_t allocated_by);

/* Moves the end of a live block of at least 64 KB, within the size that it was allocated with. If
 * `guarded`, a redzone follows it. Bytes that it gains read as zero if they were poisoned. */
void heap_resize_large(void *pointer, size_t size, bool guarded);

/* These two are for HUGE_BLOCK bytes or more, and leave untouched pages so. */
/* Zeroes a range if it is in a block and that pays. Otherwise it does nothing and returns false. */
bool heap_clear_sparsely(void *start, size_t size);
/* Fills a new block with the first bytes of one that is about to be freed, which may lose them. */
void heap_move_sparsely(void *to, void *from, size_t size);

/* The bytes in live blocks. They are counted from the first call on, which walks the heap. */
size_t heap_live_bytes(void);
/* The bytes that the heap has taken from the kernel. */
size_t heap_total_bytes(void);

/* Visits the live blocks by rising address. No other thread may be running. It takes no lock. */
void heap_for_each_live(void (*visit)(const struct block *));

/* Visits the memory that may hold live blocks. Parts of it may be inaccessible. */
void heap_for_each_part(void (*visit)(struct range));

/* The block that holds `address`, or has it in a redzone. It is slow. */
bool heap_block_near(uintptr_t address, struct block *block);
/* Whether `address` is in a freed block's inaccessible pages. */
bool heap_protects(uintptr_t address);
/* Whether a range is known to lie inside one large live block. */
bool heap_covers(uintptr_t start, size_t size);

void heap_before_fork(void);
void heap_after_fork(bool in_child);

#endif
