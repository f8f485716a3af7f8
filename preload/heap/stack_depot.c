#include "heap/stack_depot.h"

#include "base/lock.h"
#include "base/process.h"
#include "base/thread.h"
#include "base/unwind.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { BUCKETS = 1 << 16, GUESSES = 1 << 12, WAYS = 4, CHUNK_BYTES = 1 << 20 };

/* Frames are compared so many at a time. Copies of the first fill up a stored trace's last group.
 */
enum { GROUP = 4 };

/* Entries are only added, under the lock, and published with release stores. */
static struct depot {
  struct stack_trace *by_id[1 << STACK_ID_BITS];
  uint32_t buckets[BUCKETS];
  uint32_t guesses[GUESSES][WAYS]; /* the last ids for a caller and a stack pointer */
  uint32_t count;
  struct range room;
} * depot;
static struct lock lock;
static THREAD_LOCAL struct stack_trace *latest; /* that the thread has recorded */
static THREAD_LOCAL uintptr_t outermost;        /* see stack_depot_stop_at */

struct draft {
  struct stack_trace stack_trace;
  struct stack_trace_frame frames[STACK_TRACE_DEEPEST];
  uintptr_t first_sp;
};

const struct stack_trace *stack_depot_get(uint32_t id) {
  return id && depot ? depot->by_id[id] : NULL;
}

static void *map(size_t size) {
  int error = errno;
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  errno = error;
  return memory == MAP_FAILED ? NULL : memory;
}

static uint64_t mix(uint64_t hash, uint64_t value) {
  return (hash ^ hash >> 32 ^ value) * 0x9e3779b97f4a7c15;
}

/* Whether the stack now holds the same return addresses, at the same places, as when this stack
 * trace was taken. That takes a few independent loads, where unwinding is a chain of dependent
 * ones. */
static inline __attribute__((always_inline)) bool
still_on_stack(const struct stack_trace *stack_trace, uintptr_t entry, uintptr_t first) {
  if (!stack_trace || stack_trace->entry != entry || stack_trace->owner != this_thread.owner ||
      !stack_trace->reach || !range_covers(this_thread.stack, first, stack_trace->reach))
    return false;
  const struct stack_trace_frame *group = stack_trace->frames, *end = group + stack_trace->depth;
  do {
    uintptr_t difference = 0;
#pragma GCC unroll 4
    for (int i = 0; i < GROUP; i++)
      difference |= *(const uintptr_t *)(first + group[i].offset) ^ group[i].pc;
    if (UNLIKELY(difference)) return false;
  } while ((group += GROUP) < end);
  return true;
}

static bool add_slow_frame(const struct unwound_frame *frame, void *data) {
  struct draft *draft = data;
  if (draft->stack_trace.depth || frame->sp == draft->first_sp)
    draft->frames[draft->stack_trace.depth++] =
        (struct stack_trace_frame){frame->pc + frame->interrupted, 0};
  return draft->stack_trace.depth < options.malloc_context_size;
}

static void unwind(struct draft *draft, const struct frame_record *frame) {
  struct unwind_cursor cursor = unwind_cursor_above(frame);
  draft->stack_trace = (struct stack_trace){.owner = this_thread.owner};
  draft->first_sp = cursor.sp;
  enum unwind_step step = range_has(this_thread.stack, cursor.sp) ? UNWIND_MOVED : UNWIND_TOO_HARD;
  while (step == UNWIND_MOVED) {
    uintptr_t offset = cursor.sp - draft->first_sp;
    draft->frames[draft->stack_trace.depth++] = (struct stack_trace_frame){cursor.pc, offset};
    draft->stack_trace.reach = offset < UINT32_MAX - 8 ? offset + 8 : 0;
    if (draft->stack_trace.depth == options.malloc_context_size) return;
    step = unwind_quickly(&cursor, this_thread.stack);
    if (outermost && cursor.sp > outermost) return;
  }
  if (step == UNWIND_AT_END) return;
  draft->stack_trace.depth = draft->stack_trace.reach = 0;
  unwind_slowly(add_slow_frame, draft);
}

static bool same(const struct stack_trace *stack_trace, const struct draft *draft) {
  if (stack_trace->entry != draft->stack_trace.entry ||
      stack_trace->owner != draft->stack_trace.owner ||
      stack_trace->depth != draft->stack_trace.depth)
    return false;
  for (uint32_t i = 0; i < stack_trace->depth; i++)
    if (stack_trace->frames[i].pc != draft->frames[i].pc) return false;
  return true;
}

static uint32_t insert(uint32_t *bucket, const struct draft *draft) {
  size_t depth = draft->stack_trace.depth, stored = align_up(depth, GROUP);
  size_t size = sizeof(struct stack_trace) + stored * sizeof *draft->frames;
  if (depot->count + 1 == COUNT_OF(depot->by_id)) return 0;
  if (depot->room.end - depot->room.start < size) {
    uintptr_t chunk = (uintptr_t)map(CHUNK_BYTES);
    if (!chunk) return 0;
    depot->room = (struct range){chunk, chunk + CHUNK_BYTES};
  }
  struct stack_trace *stack_trace = (struct stack_trace *)depot->room.start;
  depot->room.start += size;
  *stack_trace = draft->stack_trace;
  stack_trace->next_in_bucket = *bucket;
  for (size_t i = 0; i < stored; i++) stack_trace->frames[i] = draft->frames[i < depth ? i : 0];
  stack_trace->id = ++depot->count;
  depot->by_id[stack_trace->id] = stack_trace;
  __atomic_store_n(bucket, depot->count, __ATOMIC_RELEASE);
  return depot->count;
}

static uint32_t find_or_insert(const struct draft *draft) {
  uint64_t hash = draft->stack_trace.owner;
  for (uint32_t i = 0; i < draft->stack_trace.depth; i++) hash = hash * 31 + draft->frames[i].pc;
  uint32_t *bucket = &depot->buckets[(mix(hash, 0) >> 32) % BUCKETS];
  uint32_t id = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
  while (id && !same(depot->by_id[id], draft)) id = depot->by_id[id]->next_in_bucket;
  if (id) return id;
  lock_take(&lock);
  id = insert(bucket, draft);
  lock_release(&lock);
  return id;
}

__attribute__((noinline)) static uint32_t unwind_and_store(const struct frame_record *frame,
                                                           uintptr_t entry) {
  struct draft draft;
  unwind(&draft, frame);
  draft.stack_trace.entry = entry;
  return draft.stack_trace.depth ? find_or_insert(&draft) : 0;
}

/* Tries the last few stack traces of this caller at this stack pointer, before it unwinds. */
static uint32_t guess_or_unwind(const struct frame_record *frame, uintptr_t entry) {
  uintptr_t first = (uintptr_t)&frame->return_address;
  uint32_t *guesses = depot->guesses[(mix(frame->return_address, first << 16) >> 32) % GUESSES];
  for (int way = 0; way < WAYS; way++) {
    uint32_t guess = __atomic_load_n(&guesses[way], __ATOMIC_ACQUIRE);
    if (still_on_stack(depot->by_id[guess], entry, first)) return guess;
  }
  uint32_t id = unwind_and_store(frame, entry);
  for (uint32_t way = 0, moved = id; way < WAYS; way++) {
    uint32_t older = __atomic_load_n(&guesses[way], __ATOMIC_ACQUIRE);
    __atomic_store_n(&guesses[way], moved, __ATOMIC_RELEASE);
    moved = older;
  }
  return id;
}

__attribute__((noinline)) static uint32_t record_unforeseen(const struct frame_record *frame,
                                                            uintptr_t entry, size_t follower) {
  /* The first allocation comes before any thread. */
  if (UNLIKELY(!depot) && (!process.ready || !(depot = map(sizeof *depot)))) return 0;
  uint32_t id = guess_or_unwind(frame, entry);
  if (!id) return 0;
  if (latest) __atomic_store_n(&latest->followers[follower], depot->by_id[id], __ATOMIC_RELEASE);
  latest = depot->by_id[id];
  return id;
}

/* Programs repeat themselves, so the first guess is what came after the latest stack trace before.
 */
uint32_t stack_depot_record(const struct frame_record *frame) {
  uintptr_t first = (uintptr_t)&frame->return_address,
            entry = (uintptr_t)__builtin_return_address(0);
  size_t follower =
      mix(0, frame->return_address + first) / (UINT64_MAX / STACK_TRACE_FOLLOWERS + 1);
  struct stack_trace *expected =
      LIKELY(latest) ? __atomic_load_n(&latest->followers[follower], __ATOMIC_ACQUIRE) : NULL;
  if (UNLIKELY(!still_on_stack(expected, entry, first)))
    return record_unforeseen(frame, entry, follower);
  latest = expected;
  return expected->id;
}

void stack_depot_stop_at(const void *frame) { outermost = (uintptr_t)frame; }

size_t stack_depot_pcs(uint32_t id, uintptr_t pcs[STACK_TRACE_MOST_PCS]) {
  const struct stack_trace *stack_trace = depot->by_id[id];
  pcs[0] = stack_trace->entry - 1;
  for (uint32_t i = 0; i < stack_trace->depth; i++) pcs[1 + i] = stack_trace->frames[i].pc - 1;
  return 1 + stack_trace->depth;
}

uint32_t stack_depot_exempted(uint32_t id) {
  const struct stack_trace *stack_trace = stack_depot_get(id);
  if (!stack_trace) return 0;
  struct draft draft = {.stack_trace = {.entry = stack_trace->entry,
                                        .owner = stack_trace->owner | THREAD_EXEMPT,
                                        .depth = stack_trace->depth,
                                        .reach = stack_trace->reach}};
  memcpy(draft.frames, stack_trace->frames, stack_trace->depth * sizeof *draft.frames);
  return find_or_insert(&draft);
}

void stack_depot_after_fork(void) { lock = (struct lock){LOCK_FREE}; }
