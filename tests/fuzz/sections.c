/* A section that is found lies inside the file, and so does all that a search for a symbol reads.
 */
#include "harness.h"

#include "../../loader/elf/sections.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct section section = section_find(data, size, ".text");
  if (section.bytes)
    assert(section.bytes >= data && section.size <= (size_t)(data + size - section.bytes));
  section_defines(data, size, "malloc");
  return 0;
}
