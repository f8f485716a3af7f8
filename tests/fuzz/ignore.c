/* The input is a list for the option ignore, then a zero byte and a name. Whatever they are, a bad
 * line lies within the list, and one more line for the name makes a valid list match it. */
#include "harness.h"

#include "report/lists/ignore.h"

#include <stdio.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = as_string(data, size), *longer;
  struct span list = {text, text + strlen(text)}, bad;
  size_t used = lesser(span_length(list) + 1, size);
  char *name = as_string(data + used, size - used);
  if (ignore_find_bad_line(list, &bad)) {
    assert(list.start <= bad.start && bad.start < bad.end && bad.end <= list.end);
  } else {
    ignore_names_function(list, name);
    ignore_names_source(list, name, (int)size);
    int length = asprintf(&longer, "%s\nfun:*", text);
    assert(length > 0 && ignore_names_function((struct span){longer, longer + length}, name));
    free(longer);
  }
  free(name);
  free(text);
  return 0;
}
