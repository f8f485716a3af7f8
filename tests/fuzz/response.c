/* The input is a response file. Its arguments, written out and read again, must be the same. */
#include "harness.h"

#include "../../loader/util/arguments.h"

#include <stdio.h>
#include <unistd.h>

FILE *__real_fopen(const char *path, const char *mode);

static char *input;
static const char *written_path;

/* The input must not name real files. It may name "n", which is held here. */
FILE *__wrap_fopen(const char *path, const char *mode) {
  static char nested[] = "-a 'b c'";
  const char *written = written_path;
  char *text = input ? input : strcmp(path, "n") == 0 ? nested : NULL;
  written_path = input = NULL;
  if (written) return __real_fopen(written, mode);
  return text ? fmemopen(text, strlen(text), "r") : NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct arguments first = {0}, second = {0};
  char *text = input = as_string(data, size);
  arguments_expand(&first, "@input");

  const char *written = arguments_as_response_file(&first);
  written_path = written + 1;
  arguments_expand(&second, written);
  close((int)strtol(strrchr(written, '/') + 1, NULL, 10));

  assert(second.count == first.count && second.response_files == 1);
  for (size_t i = 0; i < first.count; i++) assert(strcmp(first.items[i], second.items[i]) == 0);
  free(first.items);
  free(second.items);
  free(text);
  return 0;
}
