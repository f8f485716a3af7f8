#include "poison/fake_frames.h"

#include "base/process.h"
#include "base/real.h"
#include "base/segments.h"
#include "base/thread.h"
#include "base/window.h"
#include "poison/stack.h"

#include <sys/mman.h>

enum {
  /* Only the part in use is ever touched. A call that finds no room keeps its real frame. */
  MAIN_AREA_BYTES = 8 << 20,
  AREA_BYTES = 1 << 20,
  /* A pool stops growing here. This bounds what deep recursion takes of the area and the cache. */
  POOL_BYTES = 128 << 10,
  BUCKET_BITS = 8,
  /* After so many frames that are in use, a call takes a new one. */
  MOST_TRIES = 8,
};

typedef struct rettoken_fake_frame fake_frame;

/* One function's frames. They form a ring. */
struct pool {
  const struct rettoken_frame *layout; /* NULL once its module is gone */
  fake_frame *last;                    /* the one that was taken last */
  struct pool *next;                   /* in the bucket */
  uint32_t bytes;
  bool has_large_variables;
};

/* One thread's memory. Pools and frames are handed out from its end downwards, so that a far
 * overflow faults as it does on a stack. This structure lies out of its way. */
struct frame_area {
  struct pool *buckets[1 << BUCKET_BITS]; /* a hash table, with the latest pool first in each */
  uintptr_t start;
  uintptr_t lowest, end; /* of the part in use */
  struct frame_area *next;
  unsigned thread; /* the number of its latest owner */
  bool owned;
  bool changing; /* a signal handler must leave the pools alone */
  bool jumped;   /* the thread has abandoned frames */
};

bool fake_frames_hold_pools;

static bool enabled;
static struct frame_area *areas; /* the list only grows */
static THREAD_LOCAL struct frame_area *own;
static THREAD_LOCAL bool denied;

#define FOR_EACH_AREA(area)                                                                        \
  for (struct frame_area *area = __atomic_load_n(&areas, __ATOMIC_ACQUIRE); (area);                \
       (area) = (area)->next)

#define FOR_EACH_POOL(pool, area)                                                                  \
  for (size_t bucket = 0; bucket < COUNT_OF((area)->buckets); bucket++)                            \
    for (struct pool *pool = (area)->buckets[bucket]; (pool); (pool) = (pool)->next)

#define FOR_EACH_FRAME(frame, pool)                                                                \
  for (fake_frame *first = (pool)->last, *frame = first; (frame);                                  \
       (frame) = (frame)->next == first ? NULL : (frame)->next)

static struct rettoken_frame_header *header_of(fake_frame *frame) { return (void *)(frame + 1); }

/* `memory` is the kernel's result for a mapping. Without an `area`, its start serves as one. */
static struct frame_area *add_area(struct frame_area *area, long memory, size_t bytes) {
  if (sys_failed(memory)) return NULL;
  if (!area) area = (struct frame_area *)memory;
  area->start = memory + sizeof *area;
  area->lowest = area->end = memory + bytes;
  area->owned = true;
  do area->next = areas;
  while (!__sync_bool_compare_and_swap(&areas, area->next, area));
  return area;
}

/* Takes over the area of a thread that has ended, or makes one. */
static struct frame_area *find_area(void) {
  FOR_EACH_AREA(area) {
    if (__sync_bool_compare_and_swap(&area->owned, false, true)) return area;
  }
  return add_area(NULL, sys_map_for_program(0, AREA_BYTES), AREA_BYTES);
}

/* A thread whose stack is unknown gets no area, since its end would go unnoticed too. */
static struct frame_area *acquire_area(void) {
  if (denied || !this_thread.stack.end) return NULL;
  denied = true;
  if ((own = find_area())) own->thread = this_thread.number;
  return own;
}

/* Memory for `before` bytes and then `size` aligned ones. Returns the address of those, or 0. */
static uintptr_t allocate(struct frame_area *area, size_t before, size_t size, size_t alignment) {
  uintptr_t start = align_down(area->lowest - size, alignment);
  if (start - before < area->start) return 0;
  area->lowest = start - before;
  return start;
}

static struct pool **bucket_of(struct frame_area *area, const struct rettoken_frame *layout) {
  return &area->buckets[(uint32_t)(uintptr_t)layout * 0x9e3779b1U >> (32 - BUCKET_BITS)];
}

static bool is_large(const struct rettoken_variable *variable) {
  return variable->size > RETTOKEN_LARGE_VARIABLE;
}

/* Finds or makes a function's pool, and puts it first in its bucket. */
static struct pool *fetch_pool(struct frame_area *area, const struct rettoken_frame *layout) {
  struct pool **bucket = bucket_of(area, layout), **link = bucket;
  while (*link && (*link)->layout != layout) link = &(*link)->next;
  struct pool *pool = *link;
  if (pool) {
    *link = pool->next;
  } else {
    if (!(pool = (struct pool *)allocate(area, 0, sizeof *pool, 8))) return NULL;
    *pool = (struct pool){.layout = layout};
    for (uint32_t i = 0; i < layout->count; i++)
      pool->has_large_variables |= is_large(&variables_of(layout)[i]);
  }
  pool->next = *bucket;
  __atomic_store_n(bucket, pool, __ATOMIC_RELEASE);
  return pool;
}

/* Whether a frame in use belongs to a call that was left without a return. That shows once the
 * call's anchor is overwritten, or is the `new_anchor` of another call. Its position would prove
 * nothing, since a coroutine's stack may lie within the thread's. Without a jump even this proves
 * nothing: some coroutines are copied off the stack while they wait. */
static bool is_abandoned(const struct frame_area *area, fake_frame *frame, void **new_anchor) {
  void **anchor = frame->anchor;
  return area->jumped && range_has(this_thread.stack, (uintptr_t)anchor) &&
         (anchor == new_anchor || *anchor != header_of(frame));
}

/* Adds a frame to the ring after `previous`, which is NULL for the first. */
static fake_frame *add_frame(struct frame_area *area, struct pool *pool, fake_frame *previous,
                             size_t alignment) {
  if (pool->bytes >= POOL_BYTES) return NULL;
  uintptr_t header = allocate(area, sizeof(fake_frame), pool->layout->size, alignment);
  if (!header) return NULL;
  pool->bytes += pool->layout->size;
  fake_frame *frame = (fake_frame *)header - 1;
  *frame = (fake_frame){.next = previous ? previous->next : frame};
  header_of(frame)->frame = NULL;
  if (previous) __atomic_store_n(&previous->next, frame, __ATOMIC_RELEASE);
  return frame;
}

/* The frame that was taken last is passed over, so that a call never gets the previous call's. */
static fake_frame *choose_frame(struct frame_area *area, struct pool *pool, void **anchor,
                                size_t alignment) {
  fake_frame *frame = pool->last;
  for (int tries = 0; frame && frame->next != pool->last && tries < MOST_TRIES; tries++) {
    frame = frame->next;
    if (!frame->anchor || is_abandoned(area, frame, anchor)) return frame;
  }
  fake_frame *added = add_frame(area, pool, frame, alignment);
  if (!added) pool->last = frame; /* the next search goes on from here */
  return added;
}

/* A signal handler that runs before the last store has returned the frame by the time we go on. */
static inline void claim(struct pool *pool, fake_frame *frame, void **anchor) {
  *anchor = header_of(frame);
  pool->last = frame;
  __atomic_store_n(&frame->anchor, anchor, __ATOMIC_RELEASE);
}

static __attribute__((noinline)) void open_large_variables(const struct rettoken_frame *layout,
                                                           uintptr_t header) {
  for (const struct rettoken_variable *variable = variables_of(layout);
       variable < variables_of(layout) + layout->count; variable++) {
    if (!is_large(variable)) continue;
    uintptr_t start = header + variable->offset;
    if (UNLIKELY(fake_frames_hold_pools))
      poison_clear(start, align_up(start + variable->size, 8), RETTOKEN_USER, RETTOKEN_CONTAINER);
    stack_open_variable(start, variable->size);
  }
}

static __attribute__((noinline)) void take_slowly(const struct rettoken_frame *layout,
                                                  void **anchor, size_t alignment) {
  struct frame_area *area = own ?: acquire_area();
  if (!area || area->changing) return;
  area->changing = true;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  struct pool *pool = fetch_pool(area, layout);
  fake_frame *frame = pool ? choose_frame(area, pool, anchor, alignment) : NULL;
  if (frame) claim(pool, frame, anchor);
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  area->changing = false;
  if (frame && pool->has_large_variables && header_of(frame)->frame)
    open_large_variables(layout, (uintptr_t)header_of(frame));
}

ENTRY(void, __rettoken_fake_begin, const struct rettoken_frame *layout, void **anchor,
      size_t alignment) {
  if (!enabled) return;
  struct frame_area *area = own;
  struct pool *pool = area ? *bucket_of(area, layout) : NULL;
  fake_frame *last = pool && pool->layout == layout ? pool->last : NULL;
  fake_frame *frame = last ? last->next : NULL;
  if (UNLIKELY(frame == last || frame->anchor)) {
    take_slowly(layout, anchor, alignment);
    return;
  }
  claim(pool, frame, anchor);
  if (pool->has_large_variables) open_large_variables(layout, (uintptr_t)header_of(frame));
}

ENTRY(void, __rettoken_fake_end, const struct rettoken_frame *layout, uintptr_t header,
      uintptr_t real_frame) {
  if (!header) return; /* the call took a path that needed no frame */
  for (const struct rettoken_variable *variable = variables_of(layout);
       variable < variables_of(layout) + layout->count; variable++) {
    if (is_large(variable) && header != real_frame)
      stack_close_returned_variable(header + variable->offset, variable->size);
    else if (is_large(variable) && variable->scoped)
      stack_open_variable(header + variable->offset, variable->size);
  }
}

/* The module may lie where an unloaded one did, whose layouts had the same addresses. */
static void forget_pools_in(struct range extent) {
  FOR_EACH_AREA(area) {
    FOR_EACH_POOL(pool, area) {
      if (!range_has(extent, (uintptr_t)pool->layout)) continue;
      pool->layout = NULL;
      FOR_EACH_FRAME(frame, pool) header_of(frame)->frame = NULL;
    }
  }
}

/* Its place is in the void below the stack, where a far overflow reaches nothing else. The stack
 * keeps 1.5 GB to grow into, should the program raise its limit. */
static struct frame_area *add_main_area(void) {
  static struct frame_area area; /* in the mapping it would cost each fork a page table */
  long mapping = sys_map_for_program(window.stack.start - (3UL << 29), MAIN_AREA_BYTES);
  if (sys_failed(mapping)) mapping = sys_map_for_program(0, MAIN_AREA_BYTES);
  /* With huge pages, a run would have 2 MB zeroed or copied for touching one byte. */
  if (!sys_failed(mapping)) SYS(madvise, mapping, MAIN_AREA_BYTES, MADV_NOHUGEPAGE);
  return add_area(&area, mapping, MAIN_AREA_BYTES);
}

void fake_frames_add_module(const struct rettoken_module *module, bool wanted) {
  struct image image;
  if (areas && image_holding((uintptr_t)module, &image) && !image.is_executable)
    forget_pools_in(image.extent);
  /* Made now, so that no run has to map it. */
  if (wanted && !areas) own = add_main_area();
  enabled = wanted;
}

struct range fake_frames_own_area(void) {
  return own ? (struct range){own->start, own->end} : (struct range){0, 0};
}

static struct range frames_in(const struct frame_area *area) {
  return (struct range){area->lowest, area->end};
}

struct range fake_frames_area_holding(uintptr_t address) {
  FOR_EACH_AREA(area) {
    if (range_has(frames_in(area), address)) return frames_in(area);
  }
  return (struct range){0, 0};
}

unsigned fake_frames_thread_of(uintptr_t address) {
  FOR_EACH_AREA(area) {
    if (range_has(frames_in(area), address)) return area->thread;
  }
  return this_thread.number;
}

void fake_frames_note_jump(void) {
  if (!own) return;
  own->jumped = true;
  /* A handler that has interrupted a change may be jumping out of it. */
  own->changing = false;
}

void fake_frames_for_each_live(void (*visit)(struct range)) {
  FOR_EACH_AREA(area) {
    FOR_EACH_POOL(pool, area) {
      FOR_EACH_FRAME(frame, pool) {
        uintptr_t header = (uintptr_t)header_of(frame);
        if (pool->layout && frame->anchor && !(area == own && is_abandoned(area, frame, NULL)))
          visit((struct range){header, header + pool->layout->size});
      }
    }
  }
}

void fake_frames_end_thread(void) {
  struct frame_area *area = own;
  denied = true;
  own = NULL;
  if (!area) return;
  /* pthread_exit leaves frames in use. Those of coroutines may live on in other threads. */
  FOR_EACH_POOL(pool, area) {
    FOR_EACH_FRAME(frame, pool) {
      if (range_has(this_thread.stack, (uintptr_t)frame->anchor)) frame->anchor = NULL;
    }
  }
  area->jumped = false;
  __atomic_store_n(&area->owned, false, __ATOMIC_RELEASE);
}
