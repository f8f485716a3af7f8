/* Where the linker's --wrap sends the runtime's own, jemalloc's and the compiler's calls of the
 * busiest functions that the runtime also intercepts. */
#include "base/real.h"

#include <stddef.h>

#define UNCHECKED(type, name, parameters, arguments)                                               \
  DECLARE_REAL(type, name, EXPAND parameters);                                                     \
  type __wrap_##name parameters;                                                                   \
  type __wrap_##name parameters { return REAL(name) arguments; }
#define EXPAND(...) __VA_ARGS__

UNCHECKED(void *, memcpy, (void *to, const void *from, size_t size), (to, from, size))
UNCHECKED(void *, memmove, (void *to, const void *from, size_t size), (to, from, size))
UNCHECKED(void *, memset, (void *to, int byte, size_t size), (to, byte, size))
UNCHECKED(int, memcmp, (const void *a, const void *b, size_t size), (a, b, size))
UNCHECKED(size_t, strlen, (const char *text), (text))
UNCHECKED(int, pthread_mutex_init, (void *mutex, const void *attributes), (mutex, attributes))
UNCHECKED(int, pthread_mutex_lock, (void *mutex), (mutex))
UNCHECKED(int, pthread_mutex_trylock, (void *mutex), (mutex))
UNCHECKED(int, pthread_mutex_unlock, (void *mutex), (mutex))
UNCHECKED(int, pthread_once, (void *once, void (*routine)(void)), (once, routine))
UNCHECKED(long, syscall, (long number, long a, long b, long c, long d, long e, long f),
          (number, a, b, c, d, e, f))
