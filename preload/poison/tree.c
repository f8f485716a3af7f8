/* A red-black tree of poisoned ranges, which never overlap.
 *
 * Changes take a lock, with signals held back: a handler may check memory too, or jump away.
 * Queries take none. Nodes are never unmapped, so a query can walk a changing tree without harm,
 * and then try again. */
#include "base/lock.h"
#include "base/process.h"
#include "base/thread.h"
#include "poison/map.h"

#include <bsd/sys/tree.h>
#include <signal.h>

enum { POOL_BYTES = 1 << 20, DEEPEST = 96 };

struct node {
  RB_ENTRY(node) links;
  uintptr_t start;
  uint64_t end : 56, kind : 8;
};

static int compare(const struct node *a, const struct node *b) {
  return (a->start > b->start) - (a->start < b->start);
}
RB_HEAD(ranges, node);
RB_GENERATE_INTERNAL(ranges, node, links, compare, __attribute__((unused)) static) // NOLINT

static struct {
  struct lock lock;
  unsigned long version; /* odd during a change */
  struct ranges ranges;
  struct node *spare; /* linked through their left children */
  struct range pool;
} tree;
static THREAD_LOCAL bool changing; /* for handlers that were not held back */

/* Without memory for a node the program ends, as it would otherwise run on unchecked. */
static void add(uintptr_t start, uintptr_t end, unsigned kind) {
  struct node *node = tree.spare;
  if (node) {
    tree.spare = RB_LEFT(node, links);
  } else {
    if (tree.pool.end - tree.pool.start < sizeof *node) {
      long pool = sys_map_for_program(0, POOL_BYTES);
      if (sys_failed(pool))
        sys_fatal("mode tree has no memory left for its ranges; raise ulimit -v, or afl-fuzz's -m");
      tree.pool = (struct range){pool, pool + POOL_BYTES};
    }
    node = (struct node *)tree.pool.start;
    tree.pool.start += sizeof *node;
  }
  *node = (struct node){.start = start, .end = end, .kind = kind};
  RB_INSERT(ranges, &tree.ranges, node);
}

/* Returns the next node. */
static struct node *drop(struct node *node) {
  struct node *next = RB_NEXT(ranges, &tree.ranges, node);
  RB_REMOVE(ranges, &tree.ranges, node);
  RB_LEFT(node, links) = tree.spare;
  tree.spare = node;
  return next;
}

static struct node *first_ending_after(uintptr_t address) {
  struct node *found = NULL, *node = __atomic_load_n(&RB_ROOT(&tree.ranges), __ATOMIC_RELAXED);
  for (int depth = 0; node && depth < DEEPEST; depth++) {
    bool after = node->end > address;
    if (after) found = node;
    node =
        __atomic_load_n(after ? &RB_LEFT(node, links) : &RB_RIGHT(node, links), __ATOMIC_RELAXED);
  }
  return found;
}

static void cut_out(uintptr_t start, uintptr_t end) {
  struct node *node = first_ending_after(start);
  if (node && node->start < start) {
    uintptr_t old_end = node->end;
    node->end = start;
    if (old_end > end) add(end, old_end, node->kind);
    if (old_end >= end) return;
    node = RB_NEXT(ranges, &tree.ranges, node);
  }
  while (node && node->end <= end) node = drop(node);
  if (node && node->start < end) node->start = end;
}

/* The range must be free. Neighbours of one kind become one node. */
static void put_in(uintptr_t start, uintptr_t end, unsigned kind) {
  struct node *before = first_ending_after(start - 1), *after = before;
  if (before && before->end == start)
    after = RB_NEXT(ranges, &tree.ranges, before);
  else
    before = NULL;
  bool joins_after = after && after->start == end && after->kind == kind;
  if (before && before->kind == kind) {
    before->end = joins_after ? after->end : end;
    if (joins_after) drop(after);
  } else if (joins_after) {
    after->start = start;
  } else {
    add(start, end, kind);
  }
}

static void tree_lock(void) {
  changing = true;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  lock_take(&tree.lock);
}

static void tree_unlock(void) {
  lock_release(&tree.lock);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  changing = false;
}

/* The signals that are blocked during a change: all but those of faults and trapped system calls,
 * which the kernel cannot put off. */
static const uint64_t held_back =
    ~(1UL << (SIGSEGV - 1) | 1UL << (SIGBUS - 1) | 1UL << (SIGSYS - 1));

static void change(uintptr_t start, uintptr_t end, bool poison, unsigned kind) {
  if (start >= end || changing) return;
  process_count_operation();
  uint64_t mask = 0;
  bool holding = traits.has_signal_handlers;
  if (holding) SYS(rt_sigprocmask, SIG_BLOCK, &held_back, &mask, sizeof mask);
  tree_lock();
  __atomic_store_n(&tree.version, tree.version + 1, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_RELEASE);
  cut_out(start, end);
  if (poison) put_in(start, end, kind);
  __atomic_store_n(&tree.version, tree.version + 1, __ATOMIC_RELEASE);
  tree_unlock();
  if (holding) SYS(rt_sigprocmask, SIG_SETMASK, &mask, NULL, sizeof mask);
}

static void set(uintptr_t start, uintptr_t end, unsigned kind) { change(start, end, true, kind); }
static void clear(uintptr_t start, uintptr_t end) { change(start, end, false, 0); }

static uintptr_t find(uintptr_t start, size_t size, unsigned *kind) {
  process_count_operation();
  for (unsigned tries = 1;; tries++) {
    unsigned long version = __atomic_load_n(&tree.version, __ATOMIC_ACQUIRE);
    const struct node *node = first_ending_after(start);
    uintptr_t byte = node ? greater(node->start, start) : 0;
    if (node) *kind = node->kind;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    if (LIKELY(version % 2 == 0 && version == __atomic_load_n(&tree.version, __ATOMIC_RELAXED)))
      return byte - start < size ? byte : 0;
    if (changing) return 0;
    if (tries % 16 == 0) SYS(sched_yield, 0);
  }
}

static bool cover(uintptr_t start, uintptr_t end) {
  (void)start, (void)end;
  return true;
}

const struct poison_map tree_map = {
    .set = set,
    .clear = clear,
    .find = find,
    .cover = cover,
    .before_fork = tree_lock,
    .after_fork = tree_unlock,
};
