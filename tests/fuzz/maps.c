/* The line has no terminator. One that is accepted describes some memory. */
#include "harness.h"

#include "base/proc_maps.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct mapping mapping;
  if (maps_parse_line((const char *)data, size, &mapping))
    assert(mapping.range.start < mapping.range.end);
  maps_parse_flags((const char *)data, size, &mapping);
  return 0;
}
