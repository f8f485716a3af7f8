/* The input is an ignore file, whose last line also serves as a frame's function and source. A line
 * that is added to it must never take a match away. */
#include "harness.h"

#include "../../loader/findings/ignore_rules.h"
#include "../../loader/util/util.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = as_string(data, size), *longer = format("%s\nfun: other\n", text);
  const char *last = strrchr(text, '\n');
  const struct frame frame = {
      .function = last ? last + 1 : "f", .file = last ? last + 1 : "f.c", .line = 1};
  assert(ignore_rules_bad_line(text) == ignore_rules_bad_line(longer));
  assert(!ignore_rules_name(text, &frame) || ignore_rules_name(longer, &frame));
  free(longer);
  free(text);
  return 0;
}
