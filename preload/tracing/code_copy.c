#include "tracing/code_copy.h"

static struct code_copy files[PLAN_MOST_IMAGES];
static size_t file_count;

void code_copy_add(const struct code_copy *code) { files[file_count++] = *code; }

/* The last instruction that starts at or before the offset, or else the first. */
static const struct plan_offsets *offsets_at(const struct code_copy *file, bool in_copy,
                                             uintptr_t offset) {
  size_t low = 0, high = file->count;
  while (high - low > 1) {
    size_t middle = (low + high) / 2;
    const struct plan_offsets *entry = &file->offset_map[middle];
    *((in_copy ? entry->copy : entry->original) <= offset ? &low : &high) = middle;
  }
  return &file->offset_map[low];
}

uintptr_t pc_in_original(uintptr_t pc) {
  for (const struct code_copy *file = files; file < files + file_count; file++)
    if (range_has(file->copy, pc))
      return file->original.start + offsets_at(file, true, pc - file->copy.start)->original;
  return pc;
}

uintptr_t pc_in_copy(uintptr_t pc) {
  for (const struct code_copy *file = files; file < files + file_count; file++) {
    if (!range_has(file->original, pc)) continue;
    const struct plan_offsets *entry = offsets_at(file, false, pc - file->original.start);
    if (file->original.start + entry->original == pc) return file->copy.start + entry->copy;
  }
  return pc;
}
