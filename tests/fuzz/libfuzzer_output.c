/* The input is what a process of libFuzzer has printed. */
#include "harness.h"

#include "../../loader/engines/libfuzzer/output.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char *text = as_string(data, size);
  struct libfuzzer_output output = libfuzzer_output_read(text);
  assert(!output.report || (output.report >= text && output.report < text + strlen(text)));
  assert(!strpbrk(output.artifact, "/.")); /* That file may be removed. */
  free(text);
  return 0;
}
