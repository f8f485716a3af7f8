/* The store for what tokens have displaced. Each page of the program's that holds such tokens has a
 * record, and a copy with each displaced word at its own offset. The rest of a copy is zero, and a
 * page whose displaced words were all zero needs none.
 *
 * The store lies in heap blocks without a stack trace. A reset takes those back at no extra cost,
 * and the leak checker follows the pointers in them. */
#ifndef RETTOKEN_POOLS_ASIDE_H
#define RETTOKEN_POOLS_ASIDE_H

#include "base/thread.h"
#include "poison/poison.h"

struct aside_page {
  word_t *copy;
  bool writable;   /* it has been found so */
  bool has_tokens; /* it may have */
};

enum { ASIDE_LEAF_PAGES = 128 };

/* The records of neighbouring pages. A leaf is never freed. */
struct aside_leaf {
  struct aside_page pages[ASIDE_LEAF_PAGES];
  uintptr_t start;
};
extern THREAD_LOCAL struct aside_leaf *aside_recent_leaf;

struct aside_page *aside_search(uintptr_t address);

/* The record of the page that holds `address`, or NULL. */
static inline struct aside_page *aside_find(uintptr_t address) {
  struct aside_leaf *leaf = aside_recent_leaf;
  size_t index = leaf ? (address - leaf->start) / PAGE_BYTES : ASIDE_LEAF_PAGES;
  return LIKELY(index < ASIDE_LEAF_PAGES) ? &leaf->pages[index] : aside_search(address);
}
/* Makes that record. NULL if there is no memory for it. */
struct aside_page *aside_make(uintptr_t address);
/* Moves `*address` up to the first page with a record, and returns that; or NULL at `end`. */
struct aside_page *aside_next(uintptr_t *address, uintptr_t end);

/* Gives the page a copy. False if there is no memory. */
bool aside_add_copy(struct aside_page *page);
/* Takes the copy away. It must be all zero. */
void aside_drop_copy(struct aside_page *page);

static inline word_t *aside_slot(const struct aside_page *page, uintptr_t word) {
  return &page->copy[word % PAGE_BYTES / 8];
}

void aside_after_fork(void);

#endif
