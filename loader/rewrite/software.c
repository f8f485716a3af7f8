#include "rewrite/software.h"

#include "rewrite/compares.h"
#include "rewrite/copy.h"
#include "util/util.h"

#include <string.h>

static void add_long_patch(struct buffer *patches, uint64_t offset, uint8_t opcode, uint32_t copy) {
  struct plan_patch patch = {offset, LONG_JUMP, {opcode}};
  memcpy(patch.bytes + 1, &copy, sizeof copy);
  buffer_add(patches, &patch, sizeof patch);
}

static void list_patches(const struct code *code, struct buffer *patches) {
  BUFFER_EACH(&code->instructions, const struct instruction, it) {
    const struct instruction *callee = it->is.flow == FLOW_CALL ? code_target(code, it) : NULL;
    if (callee && it->is.length == LONG_JUMP)
      add_long_patch(patches, it->offset, OPCODE_CALL, copy_target(code, callee));
    if (!it->entry || it->in_place) continue;
    add_long_patch(patches, it->island ?: it->offset, OPCODE_JUMP, copy_target(code, it));
    if (it->island)
      BUFFER_PUSH(patches, struct plan_patch, it->offset, SHORT_JUMP,
                  {OPCODE_SHORT_JUMP, it->island - (it->offset + SHORT_JUMP)});
  }
}

/* Empties `bytes`. */
static struct plan_part move_to(struct buffer *plan, struct buffer *bytes) {
  struct plan_part part = buffer_add_part(plan, bytes->bytes, bytes->size);
  buffer_free(bytes);
  return part;
}

static void describe(const struct code *code, struct plan_image *image) {
  image->code_start = code->start;
  image->code_size = code->size;
  image->code_sum = plan_sum(code->bytes, code->size);
  image->branches = image->branches_left = code->branches_unproven;
  BUFFER_EACH(&code->instructions, const struct instruction, it) {
    bool is_branch = it->is.flow == FLOW_BRANCH || it->is.flow == FLOW_LOOP;
    image->branches += is_branch;
    image->branches_left += is_branch && it->in_place;
  }
  BUFFER_EACH(&code->elf->imports, const struct elf_import, import) {
    image->opens_libraries |= is_one_of(import->name, "dlopen");
  }
}

static void plan_code(struct code *code, struct buffer *plan, struct plan_image *image) {
  traverse_code(code);
  choose_counters(code);
  place_entries(code);
  struct assembler out = {0};
  write_copy(code, &out);
  describe(code, image);
  image->counters = out.counters;
  image->copy = move_to(plan, &out.bytes);
  image->links = move_to(plan, &out.links);
  struct buffer items = {0};
  list_patches(code, &items);
  image->patches = move_to(plan, &items);
  BUFFER_EACH(&code->instructions, const struct instruction, it) {
    BUFFER_PUSH(&items, struct plan_offsets, it->offset, it->copy);
  }
  image->offset_map = move_to(plan, &items);
  compare_list_words(code, &items);
  image->words = move_to(plan, &items);
}

const char *software_plan(const struct elf_file *file, struct buffer *plan,
                          struct plan_image *image) {
  struct segments elf;
  struct code code = {0};
  const char *problem = segments_open(&elf, file);
  if (!problem && sweep_code(&code, &elf)) plan_code(&code, plan, image);
  if (!problem && !image->counters) problem = "no unwind tables describe its code";
  code_free(&code);
  segments_close(&elf);
  return problem;
}
