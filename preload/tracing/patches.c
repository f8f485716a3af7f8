#include "tracing/patches.h"

#include "arch/x86_64/displacement.h"
#include "base/process.h"
#include "rettoken-abi.h"
#include "tracing/branches.h"
#include "tracing/code_copy.h"

#include <string.h>
#include <sys/mman.h>

enum { STEP = 1 << 20, FARTHEST = 1 << 30 };

static const void *bytes_of(const struct plan *plan, struct plan_part part) {
  return (const char *)plan + part.offset;
}

static bool map_at(uintptr_t start, size_t size) {
  long mapped = SYS(mmap, start, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
  if (!sys_failed(mapped) && mapped != (long)start) SYS(munmap, mapped, size);
  return mapped == (long)start;
}

/* Maps memory for the copy, near enough to the file for 32-bit displacements; returns 0 if there is
 * no room. Just below the file is best, where they share page tables. Above it, the copy keeps far
 * away, so that the program break can grow. The lowest addresses stay free to catch null
 * pointers. */
static uintptr_t map_near(struct range file, size_t size) {
  uintptr_t below = align_down(file.start, PAGE_BYTES), above = align_up(file.end, PAGE_BYTES);
  for (uintptr_t gap = size + PAGE_BYTES; gap < FARTHEST && gap + STEP < below; gap += STEP)
    if (map_at(below - gap, size)) return below - gap;
  for (uintptr_t gap = FARTHEST; gap > 0; gap -= STEP)
    if (map_at(above + gap, size)) return above + gap;
  return 0;
}

static void relocate(uintptr_t displacement, int64_t change) {
  if (!displacement_add(displacement, change))
    sys_fatal("the traced file's data is too large for --coverage=software: over 1 GB");
}

static void fill_copy(const struct plan *plan, const struct plan_image *part, uintptr_t code,
                      uintptr_t copy) {
  memcpy((void *)copy, bytes_of(plan, part->copy), part->copy.size);
  const uint32_t *links = bytes_of(plan, part->links);
  for (size_t i = 0; i < part->links.size / sizeof *links; i++)
    relocate(copy + links[i], (int64_t)(code - copy));
}

static void patch_code(const struct plan *plan, const struct plan_image *part, uintptr_t code,
                       uintptr_t copy) {
  const struct plan_patch *patches = bytes_of(plan, part->patches);
  for (size_t i = 0; i < part->patches.size / sizeof *patches; i++) {
    uintptr_t at = code + patches[i].at, end = at + patches[i].size;
    memcpy((void *)at, patches[i].bytes, patches[i].size);
    if (patches[i].size == NEAR_JUMP_BYTES)
      relocate(at + NEAR_JUMP_DISPLACEMENT, (int64_t)(copy - end));
  }
}

void patches_apply(const struct plan *plan, const struct plan_image *part,
                   const struct image *image) {
  const char *path = bytes_of(plan, part->path), *name = *path ? path : "the program";
  uintptr_t start = image->bias + part->code_start;
  struct range code = {start, start + part->code_size};
  if (!range_covers(image->extent, start, part->code_size) ||
      plan_sum((const uint8_t *)start, part->code_size) != part->code_sum)
    sys_fatal("the code of %s differs from its file; remove any breakpoints, and run it again",
              name);
  size_t copy_size = align_up(part->copy.size, PAGE_BYTES);
  uintptr_t copy = map_near(image->extent, copy_size + align_up(part->counters, PAGE_BYTES));
  if (!copy) sys_fatal("no room near %s for a copy of its code; raise ulimit -v", name);
  fill_copy(plan, part, start, copy);
  bool allowed = !sys_failed(SYS(mprotect, copy, copy_size, PROT_READ | PROT_EXEC)) &&
                 image_set_writable(image, code, true);
  if (!allowed)
    sys_fatal("this system forbids changing the code of %s, which --coverage=software needs", name);
  patch_code(plan, part, start, copy);
  image_set_writable(image, code, false);

  code_copy_add(&(struct code_copy){code,
                                    {copy, copy + copy_size},
                                    bytes_of(plan, part->offset_map),
                                    part->offset_map.size / sizeof(struct plan_offsets)});
  uintptr_t counters = copy + copy_size, words = (uintptr_t)bytes_of(plan, part->words);
  branches_add_counters((struct range){counters, counters + part->counters},
                        (struct range){words, words + part->words.size});
  process.branches += part->branches;
  process.branches_unpatched += part->branches_left;
  if (part->opens_libraries) traits.unit_flags |= RETTOKEN_UNIT_DLOPEN;
}
