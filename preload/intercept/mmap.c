/* mmap and its kin. A new mapping must not inherit the poison of an old one at its address, and may
 * need a shadow. The leak checker is told of it too, since it may come to hold the only pointer to
 * a block. */
#include "base/process.h"
#include "base/real.h"
#include "base/window.h"
#include "common/options.h"
#include "executor/discard/discard.h"
#include "heap/demand.h"
#include "leaks/leaks.h"
#include "poison/globals.h"
#include "poison/map.h"
#include "pools/pools.h"
#include "report/symbols.h"

#include <sys/mman.h>
#include <unistd.h>

/* A larger mapping is likely to be only a reservation. It gets its shadow piece by piece, as checks
 * fault on it. */
#define MOST_COVERED ((size_t)4 << 30)

/* The heap maps memory while the pools may hold their locks, so they hear only of the program's. */
#define CALLED_BY_PROGRAM() (!symbols_in_runtime((uintptr_t)__builtin_return_address(0)))

/* Inlined, so that the return address is that of the exported function. */
static inline __attribute__((always_inline)) void *fresh(long start, size_t size, size_t kept,
                                                         bool accessible, bool shared) {
  if (start != -1 && CALLED_BY_PROGRAM())
    pools_note_mapping(start, align_up(size, PAGE_BYTES), shared);
  if (start != -1 && (options.detect_leaks || !process.ready) && CALLED_BY_PROGRAM())
    leaks_note_mapping(start, align_up(size, PAGE_BYTES));
  if (poison_map && start != -1) {
    poison_map->clear(start + kept, start + align_up(size, PAGE_BYTES));
    if (accessible && size <= MOST_COVERED) poison_map->cover(start, start + size);
  }
  if (start != -1 && CALLED_BY_PROGRAM()) demand_note_request(size);
  return (void *)start;
}

/* These make the system call themselves. REAL may call dlsym, which may allocate, and the heap
 * calls mmap. */
#define MMAP(name)                                                                                 \
  REPLACE(void *, name, void *wanted, size_t size, int protection, int flags, int fd,              \
          off_t offset) {                                                                          \
    if ((flags & MAP_SHARED) && (protection & PROT_WRITE)) traits.has_shared_memory = true;        \
    if ((flags & MAP_SHARED) && !(flags & MAP_ANONYMOUS)) discard_note_mapping(fd);                \
    return fresh(syscall(SYS_mmap, wanted, size, (long)protection, (long)flags, (long)fd, offset), \
                 size, 0, protection != PROT_NONE, flags & MAP_SHARED);                            \
  }
MMAP(mmap)
MMAP(mmap64)

REPLACE(void *, mremap, void *old, size_t old_size, size_t size, int flags, void *wanted) {
  bool shared = pools_is_shared((uintptr_t)old);
  pools_release((uintptr_t)old, align_up(old_size, PAGE_BYTES));
  long start =
      syscall(SYS_mremap, old, old_size, size, (long)flags, flags & MREMAP_FIXED ? wanted : NULL);
  if (start != -1 && CALLED_BY_PROGRAM()) demand_note_release(old_size);
  return fresh(start, size, start == (long)old ? old_size : 0, true, shared);
}

REPLACE(int, munmap, void *start, size_t size) {
  if (CALLED_BY_PROGRAM()) {
    pools_release((uintptr_t)start, align_up(size, PAGE_BYTES));
    demand_note_release(size);
  }
  return (int)syscall(SYS_munmap, start, size);
}

/* Tokens could not be taken out of memory that is read-only, and must not be run as code. */
REPLACE(int, mprotect, void *start, size_t size, int protection) {
  if (protection == PROT_NONE && CALLED_BY_PROGRAM() &&
      (range_has(globals_of_executable, (uintptr_t)start) ||
       range_has(window.heap, (uintptr_t)start)))
    traits.has_guard_pages = true;
  if (!(protection & PROT_WRITE) && CALLED_BY_PROGRAM())
    pools_release((uintptr_t)start, align_up(size, PAGE_BYTES));
  return (int)syscall(SYS_mprotect, start, size, (long)protection);
}
