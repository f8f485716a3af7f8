#include "pools/aside.h"

#include "base/lock.h"
#include "heap/heap.h"

/* The records hang in a radix tree over page numbers. Nodes are only added, under the lock. */
enum { PAGE_BITS = 12, NODE_BITS = 7, LEVELS = 5, FANOUT = 1 << NODE_BITS };
_Static_assert(PAGE_BITS + LEVELS * NODE_BITS == ADDRESS_BITS, "the tree covers all addresses");

_Static_assert(1 << NODE_BITS == ASIDE_LEAF_PAGES, "a leaf is a node");

THREAD_LOCAL struct aside_leaf *aside_recent_leaf;

static void *root;
static word_t *spare_copies; /* linked by their first words */
static struct lock lock;

static void *zeroed(size_t size) {
  return heap_allocate(&(struct request){.size = size, .family = FAMILY_MALLOC, .zeroed = true});
}

/* How many bits of an address lie below those that index a node. Leaves are level 0. */
static inline unsigned shift_of(int level) { return PAGE_BITS + level * NODE_BITS; }
static inline size_t index_in(int level, uintptr_t address) {
  return (address >> shift_of(level)) % FANOUT;
}

/* If a node on the way is missing, `*missing` becomes its level. */
static inline struct aside_page *look_up(uintptr_t address, int *missing) {
  void *node = __atomic_load_n(&root, __ATOMIC_ACQUIRE);
  int level = LEVELS - 1;
  for (; node && level > 0; level--)
    node = __atomic_load_n((void **)node + index_in(level, address), __ATOMIC_ACQUIRE);
  *missing = level;
  if (!node) return NULL;
  aside_recent_leaf = node;
  return &((struct aside_leaf *)node)->pages[index_in(0, address)];
}

struct aside_page *aside_search(uintptr_t address) {
  int missing;
  return address >> ADDRESS_BITS ? NULL : look_up(address, &missing);
}

struct aside_page *aside_next(uintptr_t *address, uintptr_t end) {
  for (int missing; *address < end && !(*address >> ADDRESS_BITS);) {
    struct aside_page *page = look_up(*address, &missing);
    if (page) return page;
    *address = align_up(*address + 1, (uintptr_t)1 << shift_of(missing + 1));
  }
  return NULL;
}

struct aside_page *aside_make(uintptr_t address) {
  struct aside_page *page = aside_find(address);
  if (LIKELY(page) || address >> ADDRESS_BITS) return page;
  lock_take(&lock);
  void **link = &root;
  for (int level = LEVELS - 1; level >= 0; level--) {
    void *node = *link ?: zeroed(level ? FANOUT * sizeof(void *) : sizeof(struct aside_leaf));
    if (!node) break;
    if (level == 0) ((struct aside_leaf *)node)->start = align_down(address, FANOUT * PAGE_BYTES);
    __atomic_store_n(link, node, __ATOMIC_RELEASE);
    link = (void **)*link + index_in(level, address);
  }
  lock_release(&lock);
  return aside_find(address);
}

bool aside_add_copy(struct aside_page *page) {
  lock_take(&lock);
  if (!page->copy) {
    word_t *copy = spare_copies ?: zeroed(PAGE_BYTES);
    if (copy) {
      spare_copies = (word_t *)copy[0];
      copy[0] = 0;
    }
    __atomic_store_n(&page->copy, copy, __ATOMIC_RELEASE);
  }
  lock_release(&lock);
  return page->copy;
}

void aside_drop_copy(struct aside_page *page) {
  lock_take(&lock);
  if (page->copy) {
    page->copy[0] = (uintptr_t)spare_copies;
    spare_copies = page->copy;
    page->copy = NULL;
  }
  lock_release(&lock);
}

void aside_after_fork(void) { lock = (struct lock){LOCK_FREE}; }
