/* For a harness to open. Only coverage leads a fuzzer to its overflow. */
#include <stddef.h>

static volatile int depth;

int parse(const char *data, size_t size) {
  for (depth = 0; depth < 5; depth++)
    if (depth == size || data[depth] != "qwert"[depth]) return 0;
  return data[size];
}
