#include "heap/huge.h"

#include "base/window.h"
#include "base/zone.h"

#include <errno.h>
#include <sys/mman.h>

/* The zone is made of plots. A mapping begins with a plot, and takes as many as it needs to leave a
 * hole before the next. */
enum { PLOT_BYTES = 4 << 20, LEAST_HOLE = 1 << 20, PLOTS = ZONE_HUGE_BYTES / PLOT_BYTES };

static struct range zone;
static size_t next_plot;
static struct large *blocks[PLOTS]; /* by their first plot */

static size_t plots_for(size_t size) { return (size + LEAST_HOLE + PLOT_BYTES - 1) / PLOT_BYTES; }
static size_t plot_of(uintptr_t address) { return (address - zone.start) / PLOT_BYTES; }
static struct large *block_in(size_t plot) {
  return __atomic_load_n(&blocks[plot], __ATOMIC_ACQUIRE);
}

/* The first of `count` free plots from `first` on, or PLOTS. No mapping runs into `first`. */
static size_t find_room(size_t first, size_t count) {
  for (size_t plot = first; plot < PLOTS;) {
    if (block_in(plot))
      first = plot += plots_for(block_in(plot)->memory_size);
    else if (++plot - first == count)
      return first;
  }
  return PLOTS;
}

uintptr_t huge_map(size_t size) {
  if (!zone.end) zone = zone_of_huge_blocks();
  size_t count = plots_for(size), first = find_room(next_plot, count);
  if (first == PLOTS && (first = find_room(0, count)) == PLOTS) return 0;
  next_plot = first + count;
  int error = errno;
  void *wanted = (void *)(zone.start + first * PLOT_BYTES);
  void *memory = mmap(wanted, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  /* Old kernels take the address for a hint. */
  if (memory != wanted && memory != MAP_FAILED) munmap(memory, size);
  errno = error;
  if (memory != wanted) return 0;
  /* With the kernel's huge pages, touching one byte would have 2 MB zeroed. */
  SYS(madvise, memory, size, MADV_NOHUGEPAGE);
  return (uintptr_t)memory;
}

void huge_add(struct large *large) {
  __atomic_store_n(&blocks[plot_of(large->memory)], large, __ATOMIC_RELEASE);
}

void huge_unmap(struct large *large) {
  int error = errno;
  lock_take(&window.marks->large_lock);
  __atomic_store_n(&blocks[plot_of(large->memory)], NULL, __ATOMIC_RELEASE);
  lock_release(&window.marks->large_lock);
  munmap((void *)large->memory, large->memory_size);
  errno = error;
}

bool huge_has_header_at(uintptr_t address) {
  return address % PLOT_BYTES < PAGE_BYTES && range_has(zone, address) &&
         block_in(plot_of(address));
}

struct large *huge_holding(uintptr_t address) {
  if (!range_has(zone, address)) return NULL;
  size_t plot = plot_of(address);
  while (plot && !block_in(plot)) plot--;
  struct large *large = block_in(plot);
  return large && address - large->memory < large->memory_size ? large : NULL;
}

struct large *huge_after(const struct large *large) {
  if (!zone.end) return NULL;
  for (size_t plot = large ? plot_of((uintptr_t)large) + 1 : 0; plot < PLOTS; plot++)
    if (block_in(plot)) return block_in(plot);
  return NULL;
}
