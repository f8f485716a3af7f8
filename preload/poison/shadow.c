#include "poison/shadow.h"

#include "base/segments.h"
#include "base/window.h"
#include "poison/fake_stack.h"

#include <errno.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>

/* A chunk's shadow takes one page table. */
#define CHUNK ((uintptr_t)16 << 20)
#define ADDRESS_END ((uintptr_t)1 << ADDRESS_BITS)

enum { ARGUMENT_BYTES = 1 << 20 };
enum { DROP_FROM = 64 << 10 }; /* bytes of shadow that are cheaper to drop than to clear */

/* ASan's shadow byte for each kind of poison. GCC's code writes the first five itself. */
static const struct code {
  uint8_t byte, kind;
} codes[] = {
    {0xf1, RETTOKEN_FRAME},  {0xf2, RETTOKEN_STACK},     {0xf3, RETTOKEN_STACK},
    {0xf8, RETTOKEN_SCOPE},  {0xf5, RETTOKEN_RETURNED},  {0xfa, RETTOKEN_HEAP},
    {0xfd, RETTOKEN_FREED},  {0xf9, RETTOKEN_GLOBAL},    {0xf7, RETTOKEN_USER},
    {0xca, RETTOKEN_ALLOCA}, {0xfc, RETTOKEN_CONTAINER},
};

static int8_t byte_for(unsigned kind) {
  for (const struct code *code = codes; code < codes + COUNT_OF(codes); code++)
    if (code->kind == kind) return (int8_t)code->byte;
  return (int8_t)0xfa;
}

static unsigned kind_for(int8_t byte) {
  for (const struct code *code = codes; code < codes + COUNT_OF(codes); code++)
    if (code->byte == (uint8_t)byte) return code->kind;
  return RETTOKEN_USER;
}

/* A bit for each chunk whose shadow is mapped. Few of its pages are ever touched. */
static uint8_t *covered;

static bool is_covered(uintptr_t address) {
  uintptr_t chunk = address / CHUNK;
  return address < ADDRESS_END &&
         (__atomic_load_n(&covered[chunk / 8], __ATOMIC_ACQUIRE) >> chunk % 8 & 1);
}

/* Maps the shadow of whole chunks. Some may be mapped already, if another thread has been
 * quicker. */
static bool map_chunks(uintptr_t start, uintptr_t end) {
  uintptr_t shadow = (uintptr_t)shadow_of(start);
  long result = sys_map_for_program(shadow, (end - start) / 8);
  if (result == -EEXIST && end - start > CHUNK) {
    for (uintptr_t at = start; at < end; at += CHUNK)
      if (!map_chunks(at, at + CHUNK)) return false;
    return true;
  }
  if (result != (long)shadow && result != -EEXIST) return false;
  SYS(madvise, shadow, (end - start) / 8, MADV_NOHUGEPAGE);
  for (uintptr_t chunk = start / CHUNK; chunk < end / CHUNK; chunk++)
    __atomic_or_fetch(&covered[chunk / 8], 1 << chunk % 8, __ATOMIC_RELEASE);
  return true;
}

static bool cover(uintptr_t start, uintptr_t end) {
  end = lesser(end, ADDRESS_END);
  for (uintptr_t at = align_down(start, CHUNK); at < end; at += CHUNK) {
    uintptr_t first = at;
    while (at < end && !is_covered(at)) at += CHUNK;
    if (at > first && !map_chunks(first, at)) return false;
  }
  return true;
}

static void zero(int8_t *from, int8_t *to) {
  uintptr_t first = align_up((uintptr_t)from, PAGE_BYTES);
  uintptr_t last = align_down((uintptr_t)to, PAGE_BYTES);
  int error = errno;
  if (to - from >= DROP_FROM && madvise((void *)first, last - first, MADV_DONTNEED) == 0) {
    memset(from, 0, first - (uintptr_t)from);
    from = (int8_t *)last;
  }
  errno = error;
  memset(from, 0, to - from);
}

static int8_t good_bytes(int8_t shadow) { return (int8_t)(shadow < 0 ? 0 : shadow ?: 8); }

static void set(uintptr_t start, uintptr_t end, unsigned kind) {
  if (start >= end || !cover(start, end)) return;
  int8_t *first = shadow_of(start), *last = shadow_of(end), kept = (int8_t)(start % 8);
  if (end % 8 && good_bytes(*last) <= (int8_t)(end % 8)) last++;
  if (first == last) return;
  if (kept && good_bytes(*first) > kept) *first = kept;
  first += kept != 0;
  memset(first, byte_for(kind), last - first);
}

static void clear(uintptr_t start, uintptr_t end) {
  if (start >= end) return;
  for (uintptr_t stop; start < end; start = stop) {
    bool mapped = is_covered(start);
    stop = align_down(start, CHUNK) + CHUNK;
    while (stop < end && is_covered(stop) == mapped) stop += CHUNK;
    if (mapped) zero(shadow_of(start), shadow_of(lesser(stop, end)));
  }
  if (end % 8 && is_covered(end) && good_bytes(*shadow_of(end)) < (int8_t)(end % 8))
    *shadow_of(end) = (int8_t)(end % 8);
}

/* The word that a shadow byte describes, or 0 if `address` cannot be that of a shadow byte. */
static uintptr_t word_of_shadow(uintptr_t address) {
  uintptr_t offset = address - RETTOKEN_SHADOW_OFFSET;
  return offset < ADDRESS_END / 8 ? offset * 8 : 0;
}

static uintptr_t find_in_chunk(uintptr_t start, uintptr_t end) {
  const int8_t *at = shadow_of(start), *last = shadow_of(end - 1);
  for (; at <= last; at++) {
    while (at + 8 <= last && !*(const word_t *)at) at += 8;
    if (!*at) continue;
    uintptr_t byte = greater(word_of_shadow((uintptr_t)at) + good_bytes(*at), start);
    return byte < end ? byte : 0;
  }
  return 0;
}

static uintptr_t find(uintptr_t start, size_t size, unsigned *kind) {
  if (start >= ADDRESS_END) return 0;
  for (uintptr_t end = start + lesser(size, ADDRESS_END - start), stop; start < end; start = stop) {
    stop = lesser(align_down(start, CHUNK) + CHUNK, end);
    uintptr_t byte = is_covered(start) ? find_in_chunk(start, stop) : 0;
    if (!byte) continue;
    /* Padding is of the kind that follows it. */
    const int8_t *shadow = shadow_of(byte);
    *kind = kind_for(shadow[*shadow > 0 && is_covered(byte + 8)]);
    return byte;
  }
  return 0;
}

static __attribute__((noreturn)) void give_up(void) {
  sys_fatal("no address space for the shadow; raise `ulimit -v`, or afl-fuzz's -m, by 32 MB");
}

/* Memory that was mapped behind the runtime's back gets its shadow at the first check's fault. */
static bool mend_fault(uintptr_t address) {
  uintptr_t word = word_of_shadow(address);
  if (!word || !sys_readable(word)) return false;
  if (!cover(word, word + 1)) give_up();
  return sys_readable(address);
}

const struct poison_map shadow_map = {
    .set = set,
    .clear = clear,
    .find = find,
    .cover = cover,
    .checked_address = word_of_shadow,
    .mend_fault = mend_fault,
    .find_stack_object = shadow_find_stack_object,
    .next_variable = shadow_next_variable,
    .fake_frame_holding = fake_stack_frame_holding,
    .for_each_fake_frame = fake_stack_for_each_taken,
    .end_thread = fake_stack_release,
};

/* Maps the shadow of a loaded file, and of one more chunk below a library. glibc maps some things,
 * such as locales, without calling our mmap, and the kernel puts them there. */
static int cover_image(struct dl_phdr_info *info, size_t size, void *unused) {
  (void)size, (void)unused;
  struct image image;
  return image_holding((uintptr_t)info->dlpi_phdr, &image) &&
         !cover(image.extent.start - (image.is_executable ? 0 : CHUNK), image.extent.end);
}

void shadow_start(void) {
  long table = sys_map_for_program(0, ADDRESS_END / CHUNK / 8);
  covered = (uint8_t *)table;
  /* The first stack holds the arguments and the environment, up to the program's name. */
  uintptr_t first_stack = getauxval(AT_EXECFN);
  /* With a shadow, a null pointer faults at the access itself. Of the large nursery and the arena,
   * the heap covers what it hands out. */
  if (sys_failed(table) || !cover(0, 1) ||
      !cover(window.stack.start, window.area[AREA_SMALL].end) ||
      !cover(window.signal_stack.start, window.signal_stack.end) ||
      !cover(first_stack - ARGUMENT_BYTES, first_stack + PAGE_BYTES) ||
      dl_iterate_phdr(cover_image, NULL))
    give_up();
}
