#include "heap/fill.h"

#include "base/window.h"
#include "heap/slot.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <valgrind/memcheck.h>

enum {
  FILE_BYTES = 4 << 20,
  /* Smaller blocks are written, which costs less than a mapping and its faults. */
  WORTH_A_MAPPING = 256 << 10,
  MOST_MAPPED = 1 << 30,
  OUT_OF_THE_WAY = 512,
};

static struct range filled_nursery;

/* Under the large lock. */
static long file = -1;
static ino_t inode;

/* Opens a file in memory that holds nothing but the fill. An earlier descriptor is checked first,
 * since the program may have closed it and opened something else. */
static bool open_file(void) {
  struct stat status;
  if (file >= 0 && SYS(fstat, file, &status) == 0 && status.st_ino == inode) return true;
  long made = SYS(memfd_create, "fill", MFD_CLOEXEC);
  file = SYS(fcntl, made, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
  if (file < 0) file = SYS(fcntl, made, F_DUPFD_CLOEXEC, 0);
  SYS(close, made);
  if (file < 0) return false;
  long start = SYS(ftruncate, file, FILE_BYTES)
                   ?: SYS(mmap, 0, FILE_BYTES, PROT_WRITE, MAP_SHARED | MAP_POPULATE, file, 0);
  if (sys_failed(start) || SYS(fstat, file, &status) != 0) return false;
  memset((void *)start, (int)options.malloc_fill_byte, FILE_BYTES);
  SYS(munmap, start, FILE_BYTES);
  inode = status.st_ino;
  return true;
}

/* Maps private copies of that file over `pages`. Returns the address up to which it has
 * succeeded. */
static uintptr_t map_fill(struct range pages, int protection) {
  int error = errno;
  lock_take(&window.marks->large_lock);
  uintptr_t at = pages.start;
  for (bool open = open_file(); open && at < pages.end; at = lesser(at + FILE_BYTES, pages.end))
    if (mmap((void *)at, lesser(FILE_BYTES, pages.end - at), protection,
             MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, (int)file, 0) == MAP_FAILED)
      break;
  lock_release(&window.marks->large_lock);
  errno = error;
  return at;
}

/* Under a fuzzer the whole large nursery gets the fill now, by one set of mappings. Mapping it
 * block by block would change the snapshot's mappings, and such a run cannot be reset. The nursery
 * stays closed until it is handed out. */
void fill_start(void) {
  if (!process.fuzzed) return;
  uintptr_t *mark = &window.marks->mark[AREA_LARGE], start = align_up(*mark, PAGE_BYTES);
  *mark = start;
  filled_nursery = (struct range){
      start, map_fill((struct range){start, window.area[AREA_LARGE].end}, PROT_NONE)};
  SYS(close, file);
  file = -1;
}

bool fill_spares_nursery(size_t size) { return filled_nursery.end && size >= WORTH_A_MAPPING; }

void fill_renew_nursery(uintptr_t start, uintptr_t end) {
  int byte = range_has(filled_nursery, start) ? (int)options.malloc_fill_byte : 0;
  memset((void *)start, byte, end - start);
}

static void write_fill(uintptr_t start, uintptr_t end) {
  if (start < end) memset((void *)start, (int)options.malloc_fill_byte, end - start);
}

static void fill_large(uintptr_t block, uintptr_t start, uintptr_t end) {
  struct range pages = {align_up(block, PAGE_BYTES), align_down(end, PAGE_BYTES)};
  write_fill(start, pages.start);
  write_fill(pages.end, end);
  large_of(block)->is_mapped = true;
  map_fill((struct range){pages.start, lesser(pages.end, pages.start + MOST_MAPPED)},
           PROT_READ | PROT_WRITE);
}

void fill_block(uintptr_t block, size_t size, size_t filled, bool zeroed) {
  uintptr_t start = block + filled, end = block + size;
  bool has_fill = range_covers(filled_nursery, block, size);
  if (zeroed) {
    if (range_has(filled_nursery, block)) memset((void *)block, 0, size);
    /* Memcheck does not see that dropped pages are zero again. */
    if (process.under_memcheck) (void)VALGRIND_MAKE_MEM_DEFINED(block, size);
    return;
  }
  if (has_fill)
    write_fill(align_down(end, 8), end);
  else if (size >= WORTH_A_MAPPING)
    fill_large(block, start, end);
  else
    write_fill(start, end);
  if (process.under_memcheck) (void)VALGRIND_MAKE_MEM_UNDEFINED(block, size);
}
