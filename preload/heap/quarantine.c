#include "heap/quarantine.h"

#include "base/lock.h"
#include "base/thread.h"
#include "common/options.h"
#include "heap/arena.h"

#include <pthread.h>
#include <string.h>

enum { BATCH_SLOTS = 61, BATCH_BYTES = 64 << 10, SIZE_UNIT = 16 };

/* A thread gathers slots without the lock, and queues them a batch at a time. */
struct batch {
  struct batch *next;
  uint32_t count;
  bool is_apart;
  size_t bytes;
  struct entry {
    uint64_t slot : 48, units : 16;
  } entries[BATCH_SLOTS];
};

static THREAD_LOCAL struct batch *filling;
static THREAD_LOCAL bool watched, ending; /* whether the thread's end is awaited, or has come */
static pthread_key_t thread_end;

static struct lock lock;
static struct batch *oldest, *newest; /* these four are under the lock */
static size_t held_bytes, recent_bytes;

static bool keeps_apart;

void quarantine_keep_apart(void) { keeps_apart = true; }

static void recycle(struct batch *batch) {
  for (size_t i = 0; i < batch->count; i++) {
    struct entry entry = batch->entries[i];
    /* It has long left the cache, and is among the next to be handed out. */
    __builtin_prefetch((const void *)(uintptr_t)entry.slot, 1);
    arena_free(entry.slot, (size_t)entry.units * SIZE_UNIT);
  }
  if (UNLIKELY(batch->is_apart))
    arena_free_large((uintptr_t)memset(batch, 0, sizeof *batch), sizeof *batch);
  else
    arena_free((uintptr_t)batch, sizeof *batch);
}

/* Queues the thread's batch, then recycles until at most `limit` bytes are held. */
static void flush(size_t limit) {
  struct batch *batch = filling;
  filling = NULL;
  lock_take(&lock);
  if (batch) {
    *(newest ? &newest->next : &oldest) = batch;
    newest = batch;
    held_bytes += batch->bytes;
    recent_bytes += batch->bytes;
  }
  struct batch *first = oldest;
  size_t count = 0;
  for (; oldest && held_bytes > limit; oldest = oldest->next, count++) held_bytes -= oldest->bytes;
  if (!oldest) newest = NULL;
  lock_release(&lock);
  while (count--) {
    struct batch *next = first->next;
    __builtin_prefetch(next);
    recycle(first);
    first = next;
  }
}

static size_t capacity(void) { return (size_t)options.quarantine_size_mb << 20; }

static void on_thread_end(void *unused) {
  (void)unused;
  ending = true;
  flush(capacity());
}

void quarantine_init(void) { pthread_key_create(&thread_end, on_thread_end); }

__attribute__((noinline)) static struct batch *begin_batch(void) {
  if (!watched) pthread_setspecific(thread_end, &watched);
  watched = true;
  uintptr_t memory = (keeps_apart ? arena_allocate_large : arena_allocate)(sizeof(struct batch));
  if (memory)
    *(struct batch *)memory =
        (struct batch){.is_apart = keeps_apart, .bytes = sizeof(struct batch)};
  return filling = (struct batch *)memory;
}

void quarantine_put(uintptr_t slot, size_t size) {
  struct batch *batch = LIKELY(filling) ? filling : begin_batch();
  /* With no memory for a batch, the slot stays poisoned for good. */
  if (UNLIKELY(!batch)) return;
  batch->entries[batch->count++] = (struct entry){slot, size / SIZE_UNIT};
  /* jemalloc rounds sizes above 128 bytes up, by an eighth on average. */
  batch->bytes += size > 128 ? size + size / 8 : size;
  if (batch->count == BATCH_SLOTS || batch->bytes > BATCH_BYTES || ending || !capacity())
    flush(capacity());
}

void quarantine_keep_recent(size_t older_bytes) {
  size_t limit = __atomic_load_n(&recent_bytes, __ATOMIC_RELAXED) + older_bytes;
  if (__atomic_load_n(&held_bytes, __ATOMIC_RELAXED) > limit)
    flush(limit + (filling ? filling->bytes : 0));
  __atomic_store_n(&recent_bytes, 0, __ATOMIC_RELAXED);
}

size_t quarantine_bytes(void) { return __atomic_load_n(&held_bytes, __ATOMIC_RELAXED); }
void quarantine_empty(void) { flush(0); }
void quarantine_lock(void) { lock_take(&lock); }
void quarantine_unlock(void) { lock_release(&lock); }
