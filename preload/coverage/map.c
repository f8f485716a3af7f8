#include "coverage/map.h"

#include "arch/x86_64/bytes.h"
#include "base/engine.h"
#include "base/process.h"
#include "base/segments.h"
#include "common/hash.h"
#include "coverage/comparisons.h"
#include "coverage/dictionary.h"
#include "coverage/modules.h"

#include <string.h>
#include <sys/mman.h>

/* Room for libraries that are opened during a run, if the program opens any. */
enum { SPARE_BYTES = 64 << 10, SMALLEST_MAP = 64 };

static struct range map;   /* empty until attached */
static size_t used, spare; /* the offsets of the map's end and of its spare part */

/* The words of the map that the start-up has counted in. */
static struct word { uint64_t index, counts; } * start_up;
static size_t start_up_count;

static size_t size_of(const struct rettoken_module *module) {
  return module->edges_end - module->edges;
}

/* Past the end of a map that is too small, as classic AFL's may be, pages are shared. */
static size_t fold(size_t offset) { return offset % align_up(map.end - map.start, PAGE_BYTES); }

/* Whether the rest of the counters' last page is unused. Most linkers keep sections in the order in
 * which they meet them, so rettoken_after_edges starts the next page. mold sorts them by name,
 * which leaves the counters at the end of their segment. */
static bool owns_last_page(const struct rettoken_module *module) {
  uintptr_t end = (uintptr_t)module->edges_end, page_end = align_up(end, PAGE_BYTES);
  if ((uintptr_t)module->after_edges == page_end || end == page_end) return true;
  struct image image;
  if (!image_holding((uintptr_t)module->edges, &image)) return false;
  for (const ElfW(Phdr) *header = image.headers; header < image.headers + image.count; header++) {
    uintptr_t start = image.bias + header->p_vaddr;
    if (header->p_type == PT_LOAD && start < page_end && start + header->p_memsz > end)
      return false;
  }
  return true;
}

/* The counters take the map's pages from `first` + `offset` on, going round within `room`. */
static void overlay(const struct rettoken_module *module, size_t first, size_t offset,
                    size_t room) {
  uintptr_t edges = (uintptr_t)module->edges, size = align_up(size_of(module), PAGE_BYTES);
  if (edges % PAGE_BYTES || !owns_last_page(module))
    sys_fatal("the linker did not give the section rettoken_edges whole pages; leave it and "
              "rettoken_after_edges out of any linker script, or link with -fuse-ld=bfd");
  for (size_t done = 0; done < size;) {
    size_t place = (offset + done) % room, at = fold(first + place);
    size_t part =
        lesser(lesser(size - done, room - place), align_up(map.end, PAGE_BYTES) - map.start - at);
    if (sys_failed(
            SYS(mremap, map.start + at, 0, part, MREMAP_MAYMOVE | MREMAP_FIXED, edges + done)))
      sys_fatal("cannot map the fuzzer's coverage map over the program's counters");
    done += part;
  }
}

/* For a module that is opened after the snapshot. Its place follows from its contents, so that it
 * is the same in every run, whatever else that run has opened. */
static void overlay_late(const struct rettoken_module *module) {
  size_t first = used > spare ? spare : 0, room = align_up(used, PAGE_BYTES) - first;
  uint64_t hash = (size_of(module) * 31 + (module->edges - (const uint8_t *)module->units)) *
                  0x9e3779b97f4a7c15;
  size_t whole_pages = (used - first) / PAGE_BYTES;
  overlay(module, first, whole_pages ? (hash >> 32) % whole_pages * PAGE_BYTES : 0, room);
}

void coverage_add_module(const struct rettoken_module *module) {
  if (!size_of(module)) return;
  if (map.start)
    overlay_late(module);
  else
    modules_add(module);
  comparisons_add_module(module);
}

bool coverage_has_counters(void) { return process.fuzzed && modules.count > 0; }

static void keep_start_up_counts(const struct rettoken_module *module, size_t offset) {
  const uint64_t *words = (const uint64_t *)module->edges;
  for (size_t i = 0; i * 8 < size_of(module); i++)
    if (words[i] && fold(offset + i * 8) + 8 <= map.end - map.start)
      start_up[start_up_count++] = (struct word){fold(offset + i * 8) / 8, words[i]};
}

size_t coverage_attach(void) {
  struct range attached = engine->attach_map();
  if (!attached.start) return 0;
  map = attached;
  size_t total = 0;
  for (size_t i = 0; i < modules.count; i++) {
    if (!module_is_loaded(modules.items[i])) modules.items[i] = NULL;
    if (modules.items[i]) total += align_up(size_of(modules.items[i]), 8);
  }
  /* Shared, so that a fork has no page tables to copy for it. */
  start_up = sys_map(total / 8 * sizeof *start_up + 1, true);
  for (size_t i = 0; i < modules.count; i++) {
    if (!modules.items[i]) continue;
    size_t offset = align_up(used, PAGE_BYTES);
    if (start_up) keep_start_up_counts(modules.items[i], offset);
    overlay(modules.items[i], offset, 0, SIZE_MAX);
    used = offset + size_of(modules.items[i]);
  }
  spare = align_up(used, PAGE_BYTES);
  if (!used || (traits.unit_flags & RETTOKEN_UNIT_DLOPEN)) used = spare + SPARE_BYTES;
  return used = align_up(used, SMALLEST_MAP);
}

void coverage_fill_dictionary(void) {
  /* The executable is the last to start, and its words matter most. */
  for (size_t i = modules.count; i-- > 0;)
    if (modules.items[i]) dictionary_add(modules.items[i]);
}

void coverage_prime(void) {
  for (const struct word *word = start_up; word < start_up + start_up_count; word++)
    ((uint64_t *)map.start)[word->index] |= word->counts;
}

static size_t bytes_in_use(void) { return lesser(used, map.end - map.start); }

void coverage_clear(void) { memset((void *)map.start, 0, bytes_in_use()); }

unsigned long coverage_edges_taken(void) {
  unsigned long all = 0, before = 0;
  for (size_t i = 0; i < bytes_in_use() / 8; i++)
    all += bytes_sum(((const uint64_t *)map.start)[i]);
  for (size_t i = 0; i < start_up_count; i++) before += bytes_sum(start_up[i].counts);
  return all - lesser(before, all);
}

uint64_t coverage_hash(void) { return hash_of_words((const void *)map.start, bytes_in_use()); }

size_t coverage_edge_bits(uint64_t *bits, size_t room) {
  size_t words = bytes_in_use() / 64;
  const uint8_t *bytes = (const uint8_t *)map.start;
  for (size_t i = 0, place = 0; i < words; i++, place = place + 1 < room ? place + 1 : 0) {
    uint64_t clear = 0;
    for (int shift = 0; shift < 64; shift += BYTES_AT_ONCE, bytes += BYTES_AT_ONCE)
      clear |= (uint64_t)bytes_equal_to(bytes, 0) << shift;
    bits[place] = (i < room ? 0 : bits[place]) | ~clear;
  }
  return lesser(words, room);
}
