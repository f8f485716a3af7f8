/* Clears and moves the contents of big blocks without touching the pages that the program has left
 * alone. A decoder often sizes a buffer by a field of its input, clears or grows it, and then finds
 * that the input has ended. */
#include "heap/sparse.h"

#include "base/process.h"
#include "heap/demand.h"
#include "heap/reuse.h"
#include "heap/slot.h"

#include <string.h>
#include <sys/mman.h>

/* Reading an untouched page gives it no memory, and leaves it clean for a reset. */
static bool is_zero(uintptr_t page) {
  enum { LINE = 64 };
  static const char zeros[LINE];
  const char *bytes = (const char *)page;
  return memcmp(bytes, zeros, LINE) == 0 && memcmp(bytes, bytes + LINE, PAGE_BYTES - LINE) == 0;
}

/* A page that is not in memory may be in the swap, so it is dropped even so. */
static void drop(struct range pages) {
  if (pages.start < pages.end && !large_discard(pages))
    memset((void *)pages.start, 0, pages.end - pages.start);
}

/* Of the pages that are zero already, `most_idle` are kept, and one more for each that held data.
 * But one that follows a gap would cost a system call of its own, and is kept only with
 * `keeps_all`. */
void sparse_wipe(struct range pages, bool keeps_all) {
  size_t most_idle = 128;
  unsigned char resident[512];
  uintptr_t done = pages.start;
  for (uintptr_t page = pages.start; page < pages.end && !traits.may_have_filter;) {
    size_t count = lesser(sizeof resident, (pages.end - page) / PAGE_BYTES);
    if (SYS(mincore, page, count * PAGE_BYTES, resident) != 0) break;
    for (size_t i = 0; i < count; i++, page += PAGE_BYTES) {
      if (!(resident[i] & 1)) continue;
      if (!is_zero(page)) {
        memset((void *)page, 0, PAGE_BYTES);
        most_idle++;
      } else if (most_idle && page == done) {
        most_idle--;
      } else if (!keeps_all) {
        continue;
      }
      drop((struct range){done, page});
      done = page + PAGE_BYTES;
    }
  }
  drop((struct range){done, pages.end});
}

bool heap_clear_sparsely(void *pointer, size_t size) {
  /* Wherever memory may be held to a limit, the program must get to use what it would. */
  if (!process.fuzzed || demand_is_watched || process.fills) return false;
  uintptr_t start = (uintptr_t)pointer, end = start + size;
  struct large *large = large_covering(start, size);
  if (!large) return false;
  struct range pages = {align_up(start, PAGE_BYTES), align_down(end, PAGE_BYTES)};
  memset(pointer, 0, pages.start - start);
  /* A buffer that is cleared again is in use, and its pages are worth keeping. So are those that
   * the rest of the heap has from earlier inputs. */
  if (large->is_huge && !__atomic_exchange_n(&large->was_cleared, true, __ATOMIC_RELAXED))
    drop(pages);
  else
    sparse_wipe(pages, true);
  memset((void *)pages.end, 0, end - pages.end);
  return true;
}

static void copy(uintptr_t to, uintptr_t from, size_t first, size_t end) {
  if (first < end) memcpy((void *)(to + first), (const void *)(from + first), end - first);
}

/* The new block is zero but for the fill at its start. */
static void copy_sparsely(uintptr_t to, uintptr_t from, size_t size) {
  size_t done = 0, filled = align_up(options.max_malloc_fill_size, 8);
  for (size_t at = align_up(from + filled, PAGE_BYTES) - from; at + PAGE_BYTES <= size;
       at += PAGE_BYTES) {
    if (!is_zero(from + at)) continue;
    copy(to, from, done, at);
    done = at + PAGE_BYTES;
  }
  copy(to, from, done, size);
}

/* Puts zero pages in the place of whatever is in part of a huge block's mapping, or of nothing. */
static void renew(struct range pages) {
  size_t size = pages.end - pages.start;
  if (sys_failed(SYS(mmap, pages.start, size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0)))
    sys_fatal("cannot map the memory of a block again");
}

/* Has the kernel move the whole pages, and copies the rest. The executor does not see those calls.
 * It need not, since a reset unmaps all of both blocks if the run has made them. */
static bool move_pages(const struct large *new, const struct large *old, size_t size) {
  uintptr_t to = block_of_large(new), from = block_of_large(old);
  if (!large_may_remap(new) || !large_may_remap(old) || (to - from) % PAGE_BYTES) return false;
  struct range source = whole_pages(old), target = whole_pages(new);
  size_t head = source.start - from, tail = align_down(from + size, PAGE_BYTES) - from;
  /* The pages that a shrinking block loses hold the new one's last bytes. */
  bool shrinks = target.end - target.start <= source.end - source.start;
  if (shrinks) copy(to, from, tail, size);
  long result = SYS(mremap, source.start, source.end - source.start, target.end - target.start,
                    MREMAP_MAYMOVE | MREMAP_FIXED, target.start);
  if (sys_failed(result)) {
    /* The program has split the mapping. The kernel may have unmapped some pages already. */
    renew(target);
    if (tail < source.end - from) renew((struct range){from + tail, source.end});
    copy_sparsely(to, from, shrinks ? tail : size);
    return true;
  }
  renew(source);
  copy(to, from, 0, head);
  if (!shrinks) copy(to, from, tail, size);
  return true;
}

void heap_move_sparsely(void *to, void *from, size_t size) {
  if (!large_of((uintptr_t)from)->is_huge)
    __atomic_store_n(&reuse_has_moved_huge, true, __ATOMIC_RELAXED);
  if (process.fills)
    memcpy(to, from, size);
  else if (!move_pages(large_of((uintptr_t)to), large_of((uintptr_t)from), size))
    copy_sparsely((uintptr_t)to, (uintptr_t)from, size);
}
