#include "heap/stack_depot.h"

#include "base/lock.h"
#include "base/process.h"
#include "base/thread.h"
#include "base/unwind.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { BUCKETS = 1 << 16, GUESSES = 1 << 13, CHUNK_BYTES = 1 << 20 };

/* Entries are only added, under the lock, and published with release stores. */
static struct store {
  const struct trace *by_number[1 << TRACE_BITS];
  uint32_t buckets[BUCKETS];
  uint32_t guesses[GUESSES][2]; /* the last traces seen from a caller at a depth of stack */
  uint32_t count;
  struct range room;
} * store;
static struct lock lock;

struct draft {
  struct trace trace;
  struct trace_frame frames[TRACE_DEEPEST];
  uintptr_t first_sp;
};

const struct trace *trace_by_number(uint32_t number) {
  return number && store ? store->by_number[number] : NULL;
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

/* Unwinding is a chain of dependent loads; testing a guess is a few independent ones. */
static bool still_on_stack(const struct trace *trace, uintptr_t entry, uintptr_t first) {
  if (!trace || trace->entry != entry || trace->owner != this_thread.owner || !trace->reach ||
      !range_covers(this_thread.stack, first, trace->reach))
    return false;
  for (uint32_t i = 0; i < trace->depth; i++)
    if (*(const uintptr_t *)(first + trace->frames[i].offset) != trace->frames[i].pc) return false;
  return true;
}

static bool add_slow_frame(const struct unwound_frame *frame, void *data) {
  struct draft *draft = data;
  if (draft->trace.depth || frame->sp == draft->first_sp)
    draft->frames[draft->trace.depth++] = (struct trace_frame){frame->pc + frame->interrupted, 0};
  return draft->trace.depth < options.malloc_context_size;
}

static void unwind(struct draft *draft, const struct frame_record *frame) {
  struct unwind_cursor cursor = unwind_cursor_above(frame);
  draft->trace = (struct trace){.owner = this_thread.owner};
  draft->first_sp = cursor.sp;
  enum unwind_step step = range_has(this_thread.stack, cursor.sp) ? UNWIND_MOVED : UNWIND_TOO_HARD;
  while (step == UNWIND_MOVED) {
    uintptr_t offset = cursor.sp - draft->first_sp;
    draft->frames[draft->trace.depth++] = (struct trace_frame){cursor.pc, offset};
    draft->trace.reach = offset < UINT32_MAX - 8 ? offset + 8 : 0;
    if (draft->trace.depth == options.malloc_context_size) return;
    step = unwind_quickly(&cursor, this_thread.stack);
  }
  if (step == UNWIND_AT_END) return;
  draft->trace.depth = draft->trace.reach = 0;
  unwind_slowly(add_slow_frame, draft);
}

static bool same(const struct trace *trace, const struct draft *draft) {
  if (trace->entry != draft->trace.entry || trace->owner != draft->trace.owner ||
      trace->depth != draft->trace.depth)
    return false;
  for (uint32_t i = 0; i < trace->depth; i++)
    if (trace->frames[i].pc != draft->frames[i].pc) return false;
  return true;
}

static uint32_t insert(uint32_t *bucket, const struct draft *draft) {
  size_t frames = draft->trace.depth * sizeof *draft->frames, size = sizeof(struct trace) + frames;
  if (store->count + 1 == COUNT_OF(store->by_number)) return 0;
  if (store->room.end - store->room.start < size) {
    uintptr_t chunk = (uintptr_t)map(CHUNK_BYTES);
    if (!chunk) return 0;
    store->room = (struct range){chunk, chunk + CHUNK_BYTES};
  }
  struct trace *trace = (struct trace *)store->room.start;
  store->room.start += size;
  *trace = draft->trace;
  trace->next_alike = *bucket;
  memcpy(trace->frames, draft->frames, frames);
  store->by_number[++store->count] = trace;
  __atomic_store_n(bucket, store->count, __ATOMIC_RELEASE);
  return store->count;
}

static uint32_t find_or_insert(const struct draft *draft) {
  uint64_t hash = draft->trace.owner;
  for (uint32_t i = 0; i < draft->trace.depth; i++) hash = hash * 31 + draft->frames[i].pc;
  uint32_t *bucket = &store->buckets[(mix(hash, 0) >> 32) % BUCKETS];
  uint32_t number = __atomic_load_n(bucket, __ATOMIC_ACQUIRE);
  while (number && !same(store->by_number[number], draft))
    number = store->by_number[number]->next_alike;
  if (number) return number;
  lock_take(&lock);
  number = insert(bucket, draft);
  lock_release(&lock);
  return number;
}

__attribute__((noinline)) static uint32_t unwind_and_store(const struct frame_record *frame,
                                                           uintptr_t entry) {
  struct draft draft;
  unwind(&draft, frame);
  draft.trace.entry = entry;
  return draft.trace.depth ? find_or_insert(&draft) : 0;
}

uint32_t trace_record(const struct frame_record *frame) {
  if (UNLIKELY(!store)) {
    /* The first allocation comes before any thread. */
    if (!process.ready || !(store = map(sizeof *store))) return 0;
  }
  uintptr_t first = (uintptr_t)&frame->return_address,
            entry = (uintptr_t)__builtin_return_address(0);
  uint32_t *guesses = store->guesses[(mix(frame->return_address, first << 16) >> 32) % GUESSES];
  uint32_t recent = __atomic_load_n(&guesses[0], __ATOMIC_ACQUIRE);
  if (still_on_stack(store->by_number[recent], entry, first)) return recent;
  uint32_t number = __atomic_load_n(&guesses[1], __ATOMIC_ACQUIRE);
  if (still_on_stack(store->by_number[number], entry, first)) return number;
  number = unwind_and_store(frame, entry);
  __atomic_store_n(&guesses[1], recent, __ATOMIC_RELEASE);
  __atomic_store_n(&guesses[0], number, __ATOMIC_RELEASE);
  return number;
}

size_t trace_pcs(uint32_t number, uintptr_t pcs[TRACE_MOST_PCS]) {
  const struct trace *trace = store->by_number[number];
  pcs[0] = trace->entry - 1;
  for (uint32_t i = 0; i < trace->depth; i++) pcs[1 + i] = trace->frames[i].pc - 1;
  return 1 + trace->depth;
}

uint32_t trace_exempted(uint32_t number) {
  const struct trace *trace = trace_by_number(number);
  if (!trace) return 0;
  struct draft draft = {.trace = *trace};
  draft.trace.owner |= THREAD_EXEMPT;
  memcpy(draft.frames, trace->frames, trace->depth * sizeof *draft.frames);
  return find_or_insert(&draft);
}

void trace_after_fork(void) { lock = (struct lock){LOCK_FREE}; }
