/* The five functions that the compiler and the runtime itself call by name. In this file those
 * names are the interceptors, so nothing here may call them. */
#include "heap/heap.h"
#include "intercept/libc/ranges.h"

INTERCEPT(void *, memcpy, void *to, const void *from, size_t size) {
  check_copied(from, size);
  check_write(to, size);
  /* Compilers copy a structure onto itself with memcpy. */
  if (to != from) check_apart("memcpy", to, size, from, size);
  return REAL(memcpy)(to, from, size);
}

INTERCEPT(void *, memmove, void *to, const void *from, size_t size) {
  check_copied(from, size);
  check_write(to, size);
  return REAL(memmove)(to, from, size);
}

INTERCEPT(void *, memset, void *to, int byte, size_t size) {
  check_write(to, size);
  if (UNLIKELY(size >= HUGE_BLOCK) && byte == 0 && heap_clear_sparsely(to, size)) return to;
  return REAL(memset)(to, byte, size);
}

INLINE void check_compared(const char *a, const char *b, size_t size) {
  if (__builtin_expect(!options.strict_memcmp, 0)) {
    size_t same = 0;
    while (same < size && a[same] == b[same]) same++;
    size = text_extent(same, size);
  }
  check_read(a, size);
  check_read(b, size);
}

#define COMPARISON(name)                                                                           \
  INTERCEPT(int, name, const void *a, const void *b, size_t size) {                                \
    check_compared(a, b, size);                                                                    \
    TELL(memory, a, b, size);                                                                      \
    return REAL(memcmp)(a, b, size);                                                               \
  }
COMPARISON(memcmp)
COMPARISON(bcmp)
COMPARISON(__memcmpeq)

INTERCEPT(size_t, strlen, const char *string) {
  size_t length = REAL(strlen)(string);
  check_read(string, length + 1);
  return KEEP_FRAME(length);
}
