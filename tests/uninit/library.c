#include <stdlib.h>

static volatile int sink;

void library_copy(char *to, const volatile char *from, size_t size) {
  while (size--) *to++ = *from++;
}

void library_set(volatile char *to, size_t size) {
  while (size--) *to++ = 1;
}

int *library_make(void) { return malloc(4 * sizeof(int)); }

int library_count(const unsigned char *bytes, size_t size) {
  while (size--)
    if (*bytes++ == '\n') sink++;
  return sink;
}

int library_pass(int value) { return value + 1; }
