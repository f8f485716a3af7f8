#include "uninit/suspect.h"

#include "arch/x86_64/bytes.h"
#include "base/process.h"
#include "base/thread.h"
#include "common/text.h"
#include "poison/poison.h"
#include "uninit/stretch.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>

enum { CALLERS = 2 };

extern const char __ehdr_start[] __attribute__((visibility("hidden")));
extern const char __etext[] __attribute__((visibility("hidden")));

static uint32_t mix(uint32_t hash, uintptr_t value) {
  return (hash + value + (value >> 32)) * 0x9e3779b97f4a7c15 >> 32;
}

/* Adds a code address to a hash, in a way that does not depend on ASLR: as its offset in its file,
 * and that file's size, which tells one library from another. */
static uint32_t mix_place(uint32_t hash, uintptr_t pc) {
  struct dl_find_object file;
  if (_dl_find_object((void *)pc, &file) != 0) return hash;
  uintptr_t start = (uintptr_t)file.dlfo_map_start;
  return mix(mix(hash, pc - start), (uintptr_t)file.dlfo_map_end - start);
}

static void log_hit(const struct hit *hit, uintptr_t pc) {
  struct dl_find_object file;
  if (_dl_find_object((void *)pc, &file) != 0) return;
  const struct link_map *map = file.dlfo_link_map;
  char buffer[1200], program[1024] = "";
  SYS(readlink, "/proc/self/exe", program, sizeof program - 1);
  struct text line = text_on(buffer, sizeof buffer);
  text_add(&line, "%08x-%08x %s+0x%lx\n", hit->site, hit->context,
           *map->l_name ? map->l_name : program, pc - 1 - map->l_addr);
  long fd = SYS(open, options.suspect_log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  if (fd < 0 || !sys_write_all((int)fd, buffer, line.length))
    sys_fatal("RETTOKEN_OPTIONS: cannot write suspect_log=%s; check that its folder exists",
              options.suspect_log);
  SYS(close, fd);
}

/* Adds a suspect to the run's list, and returns whether it is new. Two threads may add the same
 * one. A full list keeps those with the longer stretches. */
static bool add_hit(struct hits *hits, struct hit hit) {
  size_t count = lesser(hits->count, MOST_HITS);
  struct hit *least = hits->items;
  for (struct hit *known = hits->items; known < hits->items + count; known++) {
    if (known->stretch < least->stretch) least = known;
    if (known->site != hit.site || known->context != hit.context) continue;
    known->stretch = greater(known->stretch, hit.stretch);
    return false;
  }
  size_t index = count < MOST_HITS ? __atomic_fetch_add(&hits->count, 1, __ATOMIC_RELAXED) : count;
  if (index < MOST_HITS)
    hits->items[index] = hit;
  else if (least->stretch <= hit.stretch)
    *least = hit;
  return true;
}

static bool step(struct unwind_cursor *at) {
  return range_has(this_thread.stack, at->sp) &&
         unwind_quickly(at, this_thread.stack) == UNWIND_MOVED;
}

void suspect_note(struct unwind_cursor at, unsigned kind, unsigned stretch) {
  uintptr_t pc = at.pc;
  struct hit hit = {mix_place(0, pc), 0, kind, stretch};
  for (int depth = 0; depth < CALLERS && step(&at); depth++)
    hit.context = mix_place(hit.context, at.pc);
  if (add_hit(process.hits, hit) && options.suspect_log[0]) log_hit(&hit, pc);
}

/* Aligned loads never cross into a page that the range does not touch. */
static unsigned longest_stretch(uintptr_t start, uintptr_t end) {
  unsigned longest = 0;
  uint8_t fill = options.malloc_fill_byte;
  for (uintptr_t at = align_down(start, BYTES_AT_ONCE); at < end && longest < LONGEST_STRETCH;
       at += BYTES_AT_ONCE)
    for (unsigned found = bytes_equal_to((const void *)at, fill); found; found &= found - 1)
      if (range_has((struct range){start, end}, at + __builtin_ctz(found)))
        longest = greater(longest, stretch_around(at + __builtin_ctz(found)));
  return longest;
}

__attribute__((noinline)) void suspect_in_range(const void *range, size_t size) {
  uintptr_t start = (uintptr_t)range;
  if (process.under_memcheck || (intptr_t)size <= 0 || start + size < start) return;
  /* What lies past a redzone is the range check's business. */
  unsigned stretch = longest_stretch(start, token_find(start, size) ?: start + size);
  if (!stretch) return;
  struct unwind_cursor at = unwind_cursor_above(__builtin_frame_address(0));
  const struct range runtime = {(uintptr_t)__ehdr_start, (uintptr_t)__etext};
  while (range_has(runtime, at.pc) && step(&at)) continue;
  suspect_note(at, RETTOKEN_SEEN_WORD, stretch);
}
