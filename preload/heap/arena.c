/* jemalloc.syms renames what jemalloc exports, and the imports that this file supplies. */
#include "heap/arena.h"

#include "base/process.h"
#include "base/thread.h"
#include "base/window.h"
#include "common/options.h"
#include "heap/demand.h"
#include "poison/map.h"

#include <errno.h>
#include <jemalloc/jemalloc.h>
#include <pthread.h>
#include <sys/mman.h>

void *jemalloc_malloc(size_t size);
void *jemalloc_mallocx(size_t size, int flags);
void jemalloc_sdallocx(void *memory, size_t size, int flags);

/* jemalloc's options. It never returns free pages to the kernel (its "decay" is off), because large
 * blocks drop their own pages and small slots are soon used again. So that they are, even the
 * smallest request may split the largest free extent. A thread's cache takes every small slot. */
const char *arena_configuration =
    "narenas:1,dirty_decay_ms:-1,muzzy_decay_ms:-1,oversize_threshold:0,tcache_max:81920,"
    "lg_extent_max_active_fit:63";

/* Small slots and large blocks have an arena each, since only the latter are given back zeroed. */
static unsigned small_arena, large_arena;
static bool started;
static THREAD_LOCAL bool is_bound;  /* the thread's plain malloc takes from the small arena */
static THREAD_LOCAL bool has_ended; /* jemalloc has dropped its data of the thread */
static void (*end_thread)(void *);
static struct range unpopulated; /* of the small arena's newest extent */
static struct lock start_lock, extent_lock;
static struct { void (*before)(void), (*in_parent)(void), (*in_child)(void); } fork_handlers;

/* Extents outside the window; entries are only added, under the extent lock. */
static struct range outside[1024];
static size_t outside_count;

/* jemalloc's getenv. A MALLOC_CONF in the environment is meant for the program's own jemalloc, so
 * ours sees no variables. */
char *arena_getenv(const char *name);
char *arena_getenv(const char *name) {
  (void)name;
  return NULL;
}

/* jemalloc's pthread_atfork. Its locks must be taken after the heap's, so its handlers are only
 * noted here, and the heap's own call them. */
int arena_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void));
int arena_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
  fork_handlers.before = before;
  fork_handlers.in_parent = in_parent;
  fork_handlers.in_child = in_child;
  return 0;
}

static void on_thread_end(void *data) {
  has_ended = true;
  is_bound = false;
  end_thread(data);
}

/* jemalloc's pthread_key_create, by which the heap learns when it lets go of a thread. */
int arena_key_create(pthread_key_t *key, void (*destructor)(void *));
int arena_key_create(pthread_key_t *key, void (*destructor)(void *)) {
  end_thread = destructor;
  return pthread_key_create(key, on_thread_end);
}

/* Only jemalloc's profiler calls these, and it is off. Linking libm would make each fork dearer. */
static double no_maths(double value) { sys_fatal("jemalloc's profiler ran on %ld", (long)value); }
double arena_no_maths_exp(double) __attribute__((alias("no_maths")));
double arena_no_maths_log(double) __attribute__((alias("no_maths")));
double arena_no_maths_round(double) __attribute__((alias("no_maths")));

static uintptr_t map_outside(size_t size, size_t alignment) {
  if (outside_count == COUNT_OF(outside)) return 0;
  /* Without MAP_NORESERVE the kernel refuses what it would refuse glibc's malloc. */
  void *mapping =
      mmap(NULL, size + alignment, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED) return 0;
  uintptr_t start = align_up((uintptr_t)mapping, alignment);
  outside[outside_count] = (struct range){start, start + size};
  __atomic_store_n(&outside_count, outside_count + 1, __ATOMIC_RELEASE);
  return start;
}

void arena_note_use(intptr_t change) {
  static size_t bytes;
  size_t now = __atomic_add_fetch(&bytes, change, __ATOMIC_RELAXED);
  if (now > FIRST_HEAP_TIER && process.usage && now > process.usage->heap_peak)
    process.usage->heap_peak = now;
}

static void *allocate_extent(extent_hooks_t *hooks, void *wanted, size_t size, size_t alignment,
                             bool *zero, bool *commit, unsigned arena) {
  (void)hooks;
  if (wanted) return NULL;
  int error = errno;
  lock_take(&extent_lock);
  uintptr_t start = window_take(AREA_ARENA, size, greater(alignment, PAGE_BYTES));
  if (!start) start = map_outside(size, greater(alignment, PAGE_BYTES));
  lock_release(&extent_lock);
  if (start && poison_map && !poison_map->cover(start, start + size)) start = 0;
  if (start && started && arena == small_arena) {
    arena_note_use((intptr_t)size);
    /* jemalloc will use the rest of the last extent too. */
    demand_note_kept((intptr_t)(unpopulated.end - unpopulated.start));
    __atomic_store_n(&unpopulated.start, start, __ATOMIC_RELAXED);
    __atomic_store_n(&unpopulated.end, start + size, __ATOMIC_RELAXED);
  }
  errno = error;
  *zero = *commit = true;
  return (void *)start;
}

static bool allow_split(extent_hooks_t *hooks, void *start, size_t size, size_t first,
                        size_t second, bool committed, unsigned arena) {
  (void)hooks, (void)start, (void)size, (void)first, (void)second, (void)committed, (void)arena;
  return false;
}

static bool allow_merge(extent_hooks_t *hooks, void *first, size_t first_size, void *second,
                        size_t second_size, bool committed, unsigned arena) {
  (void)hooks, (void)first, (void)first_size, (void)second, (void)second_size, (void)committed;
  (void)arena;
  return false;
}

static extent_hooks_t heap_hooks = {
    .alloc = allocate_extent, .split = allow_split, .merge = allow_merge};

static bool create_arena(unsigned *index) {
  extent_hooks_t *pointer = &heap_hooks;
  size_t size = sizeof *index;
  return *index || mallctl("arenas.create", index, &size, (void *)&pointer, sizeof(void *)) == 0;
}

static long create_arenas(void *unused) {
  (void)unused;
  return create_arena(&small_arena) && create_arena(&large_arena);
}

/* jemalloc's start takes more stack than a thread or a coroutine may have. */
__attribute__((cold)) static bool start(void) {
  static char stack[64 << 10];
  int error = errno;
  lock_take(&start_lock);
  bool running = started || sys_call_on_stack(NULL, create_arenas, (uintptr_t)stack + sizeof stack);
  __atomic_store_n(&started, running, __ATOMIC_RELEASE);
  lock_release(&start_lock);
  errno = error;
  return running;
}

static inline bool running(void) {
  return LIKELY(__atomic_load_n(&started, __ATOMIC_ACQUIRE)) || start();
}

/* Faults in the next pages of the newest extent with one system call, which costs less than a fault
 * for each. jemalloc uses an extent from its start on, so they are needed soon. Threads may race
 * here, and at worst repeat a step. */
__attribute__((noinline)) static void populate_ahead(uintptr_t slot) {
  enum { STEP = 256 << 10 };
  uintptr_t start = align_down(slot, PAGE_BYTES);
  uintptr_t end = __atomic_load_n(&unpopulated.end, __ATOMIC_RELAXED);
  uintptr_t next = lesser(start + STEP, end);
  intptr_t reached =
      (intptr_t)(next - __atomic_exchange_n(&unpopulated.start, next, __ATOMIC_RELAXED));
  demand_note_kept(reached);
  if (!this_run.by_reset && start < end) sys_populate(start, next);
}

/* The program's destructors may run after jemalloc's, which from then on serves the thread from
 * arena 0 whatever it is told. So that arena must take its extents from the heap too. What is left
 * of its first ones is passed over. */
__attribute__((cold)) static uintptr_t allocate_after_end(size_t size, int flags) {
  extent_hooks_t *pointer = &heap_hooks;
  if (mallctl("arena.0.extent_hooks", NULL, NULL, (void *)&pointer, sizeof(void *)) != 0) return 0;
  for (;;) {
    uintptr_t memory = (uintptr_t)jemalloc_mallocx(size, flags);
    if (!memory || window_has_open(AREA_ARENA, memory) || arena_holds(memory)) return memory;
  }
}

/* jemalloc's malloc is several times as fast as its mallocx, but cannot be told an arena. */
__attribute__((noinline)) static uintptr_t bind_and_allocate(size_t size) {
  if (has_ended) return allocate_after_end(size, 0);
  is_bound =
      running() && mallctl("thread.arena", NULL, NULL, &small_arena, sizeof small_arena) == 0;
  return is_bound ? (uintptr_t)jemalloc_malloc(size) : 0;
}

uintptr_t arena_allocate(size_t size) {
  uintptr_t slot = LIKELY(is_bound) ? (uintptr_t)jemalloc_malloc(size) : bind_and_allocate(size);
  /* Slots of one size mostly come in order, and are not in the cache. */
  __builtin_prefetch((const void *)(slot + 2 * size), 1);
  if (UNLIKELY(slot >= __atomic_load_n(&unpopulated.start, __ATOMIC_RELAXED) &&
               slot < __atomic_load_n(&unpopulated.end, __ATOMIC_RELAXED)))
    populate_ahead(slot);
  return slot;
}

uintptr_t arena_allocate_large(size_t size) {
  if (UNLIKELY(has_ended)) return allocate_after_end(size, MALLOCX_ZERO);
  return running()
             ? (uintptr_t)jemalloc_mallocx(size, MALLOCX_ARENA(large_arena) | MALLOCX_TCACHE_NONE)
             : 0;
}

void arena_free(uintptr_t memory, size_t size) { jemalloc_sdallocx((void *)memory, size, 0); }

void arena_free_large(uintptr_t memory, size_t size) {
  jemalloc_sdallocx((void *)memory, size, MALLOCX_TCACHE_NONE);
}

bool arena_holds(uintptr_t address) {
  for (size_t i = __atomic_load_n(&outside_count, __ATOMIC_ACQUIRE); i-- > 0;)
    if (range_has(outside[i], address)) return true;
  return false;
}

struct range arena_outside(size_t index) {
  return index < __atomic_load_n(&outside_count, __ATOMIC_ACQUIRE) ? outside[index]
                                                                   : (struct range){0, 0};
}

void arena_before_fork(void) {
  lock_take(&start_lock);
  if (fork_handlers.before) fork_handlers.before();
  lock_take(&extent_lock);
}

void arena_after_fork(bool in_child) {
  lock_release(&extent_lock);
  if (fork_handlers.before) (in_child ? fork_handlers.in_child : fork_handlers.in_parent)();
  lock_release(&start_lock);
}
