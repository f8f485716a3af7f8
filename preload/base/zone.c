#include "base/zone.h"

#include <errno.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/shm.h>

#define GB ((uintptr_t)1 << 30)
#define ZONE_BYTES (8 * GB)

/* A guard is the inaccessible space between two mappings. It is narrow, so that small mappings
 * share a page table. */
enum { GUARD_BYTES = 64 << 10, MOST_TRIES = 16 };

/* What is to be mapped: a System V segment if `flags` is 0, and otherwise what mmap makes of them.
 */
struct source {
  long flags, handle;
  size_t size;
};

/* The bytes of each zone that have been handed out. Addresses are never used twice. */
static size_t used[ZONE_COUNT];

/* The window lies near the executable, to share its upper page tables, and where the kernel puts
 * nothing else. It is always above 4 GB, so that a pointer cut to 32 bits faults. */
uintptr_t zone_window_base(void) {
  int error = errno;
  uintptr_t executable = getauxval(AT_PHDR);
  errno = error;
  return executable < 64 * GB ? 64 * GB : align_down(executable, GB) - 8 * GB;
}

static struct range range_of(enum zone zone) {
  uintptr_t start = zone_window_base() - (zone == ZONE_RUNTIME ? 16 : 28) * GB;
  return (struct range){start, start + ZONE_BYTES};
}

struct range zone_of_huge_blocks(void) {
  uintptr_t base = zone_window_base();
  uintptr_t start = base < 128 * GB ? base + 16 * GB : base - 40 * GB - ZONE_HUGE_BYTES;
  return (struct range){start, start + ZONE_HUGE_BYTES};
}

static long map_at(uintptr_t start, const struct source *source, bool replace) {
  if (!source->flags) return SYS(shmat, source->handle, start, replace ? SHM_REMAP : 0);
  return SYS(mmap, start, source->size, PROT_READ | PROT_WRITE,
             source->flags | (replace ? MAP_FIXED : MAP_FIXED_NOREPLACE), source->handle, 0);
}

static long map_between_guards(const struct source *source) {
  size_t whole = GUARD_BYTES + align_up(source->size, PAGE_BYTES) + GUARD_BYTES;
  long room = SYS(mmap, 0, whole, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (sys_failed(room)) return room;
  long start = map_at(room + GUARD_BYTES, source, true);
  if (sys_failed(start)) SYS(munmap, room, whole);
  return start;
}

/* A place may be taken already: by the program, or by a mapping that a reset made us forget. */
static long map_in(enum zone zone, const struct source *source) {
  struct range range = range_of(zone);
  size_t step = align_up(source->size, PAGE_BYTES) + GUARD_BYTES;
  for (int tries = 0; tries < MOST_TRIES; tries++) {
    uintptr_t start = range.start + __atomic_fetch_add(&used[zone], step, __ATOMIC_RELAXED);
    if (!range_covers(range, start, step)) break;
    long result = map_at(start, source, false);
    if (result == (long)start || result == -ENOMEM) return result;
    /* Valgrind and old kernels take the address for a hint. */
    if (!sys_failed(result)) SYS(munmap, result, source->size);
  }
  return map_between_guards(source);
}

long zone_map_file(enum zone zone, long fd, size_t size) {
  return map_in(zone, &(struct source){MAP_SHARED, fd, size});
}

long zone_map_segment(enum zone zone, long id, size_t size) {
  return map_in(zone, &(struct source){0, id, size});
}

void *sys_map(size_t size, bool shared) {
  long flags = (shared ? MAP_SHARED : MAP_PRIVATE) | MAP_ANONYMOUS | MAP_NORESERVE;
  long result = map_in(ZONE_RUNTIME, &(struct source){flags, -1, size});
  return sys_failed(result) ? NULL : (void *)result;
}

void sys_unmap(const void *memory, size_t size) {
  uintptr_t start = (uintptr_t)memory;
  bool in_zone =
      range_has(range_of(ZONE_RUNTIME), start) || range_has(range_of(ZONE_FUZZER), start);
  size_t guard = in_zone ? 0 : GUARD_BYTES;
  SYS(munmap, start - guard, guard + align_up(size, PAGE_BYTES) + guard);
}
