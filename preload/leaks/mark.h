/* The mark phase, as in a conservative garbage collector: any bytes that look like a pointer to a
 * block keep it reachable. Other threads must be stopped from mark_begin to mark_end. Nothing here
 * uses the heap or takes a lock. */
#ifndef RETTOKEN_LEAKS_MARK_H
#define RETTOKEN_LEAKS_MARK_H

#include "base/sys.h"

struct leak {
  size_t bytes, blocks;
  uint32_t stack_id;
  bool indirect; /* another leaked block points to it */
};

/* The items are in a mapping of their own, of `mapped` bytes. */
struct leaks {
  struct leak *items;
  size_t count, mapped;
};

/* Lists the live blocks, and takes the exempt ones as roots. False without memory. */
bool mark_begin(bool (*is_exempt)(uint32_t stack_id));

/* Marks the blocks that a root points to. What is not mapped is passed over. */
void mark_from(struct range root);

/* Whether the page holds the mark phase's own list of blocks, which must not count as a root. */
bool mark_owns(uintptr_t page);

/* Follows the marked blocks, and gives an item for each of the rest. False without memory. */
bool mark_end(struct leaks *leaks);

#endif
