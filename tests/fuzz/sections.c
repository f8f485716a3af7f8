/* A section that is found lies inside the file, and so does all that a search for a symbol reads.
 */
#include "harness.h"

#include "../../loader/elf/sections.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint8_t *bytes = writable(data, size);
  struct elf_file file = elf_file_from_memory(bytes, size);
  struct section section = section_find(&file, ".text");
  if (section.bytes)
    assert(section.bytes >= bytes && section.size <= (size_t)(bytes + size - section.bytes));
  assert(!elf_file_exports(&file, "malloc") || elf_file_defines(&file, "malloc"));
  elf_file_defines(&file, "free");
  elf_file_needs(&file, "libc.so.6");
  elf_file_close(&file);
  free(bytes);
  return 0;
}
