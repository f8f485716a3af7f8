/* Whatever the file holds, the plan for it stays within its code and the copy, and no two patches
 * overlap. */
#include "harness.h"

#include "../../loader/rewrite/software.h"

static void check_patches(const struct plan_patch *patches, const struct plan_image *image) {
  uint8_t *used = zeroed(image->code_size);
  for (size_t i = 0; i < image->patches.size / sizeof *patches; i++) {
    for (size_t j = 0; j < patches[i].size; j++) assert(used[patches[i].at + j]++ == 0);
    uint32_t target;
    memcpy(&target, patches[i].bytes + 1, sizeof target);
    assert(patches[i].size == 2 || target < image->copy.size);
  }
  free(used);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct buffer plan = {0};
  struct plan_image image = {0};
  uint8_t *bytes = writable(data, size);
  struct elf_file file = elf_file_from_memory(bytes, size);
  if (!software_plan(&file, &plan, &image)) {
    check_patches((const void *)(plan.bytes + image.patches.offset), &image);
    const uint32_t *links = (const void *)(plan.bytes + image.links.offset);
    for (size_t i = 0; i < image.links.size / sizeof *links; i++)
      assert(links[i] + 4 <= image.copy.size);
    const struct plan_offsets *offset_map = (const void *)(plan.bytes + image.offset_map.offset);
    for (size_t i = 1; i < image.offset_map.size / sizeof *offset_map; i++)
      assert(offset_map[i - 1].original < offset_map[i].original &&
             offset_map[i - 1].copy < offset_map[i].copy);
  }
  buffer_free(&plan);
  elf_file_close(&file);
  free(bytes);
  return 0;
}
