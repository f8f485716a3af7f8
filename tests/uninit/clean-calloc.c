#include "common.h"

int main(void) {
  for (size_t size = 100; size < 20 << 20; size *= 7) {
    free(hidden(malloc(size)));
    char *bytes = hidden(calloc(1, size));
    if (bytes[0] || bytes[size / 2] || bytes[size - 1]) abort();
    free(bytes);
  }
}
