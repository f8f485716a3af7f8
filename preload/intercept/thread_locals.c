/* Code in a library asks __tls_get_addr for its thread-local variables. For a thread that is older
 * than the library, that is the first chance to poison their redzones. */
#include "poison/thread_locals.h"
#include "arch/x86_64/frames.h"
#include "intercept/intercept.h"

/* The psABI's tls_index. */
struct tls_index {
  size_t module_id, offset;
};

static void *get_slowly(const struct tls_index *index);

INTERCEPT(void *, __tls_get_addr, const struct tls_index *index) {
  if (UNLIKELY(thread_locals_late_modules || !real___tls_get_addr.function))
    return get_slowly(index);
  return REAL(__tls_get_addr)(index);
}

/* Some compilers call __tls_get_addr with a misaligned stack. */
__attribute__((noinline)) REALIGNS_STACK static void *get_slowly(const struct tls_index *index) {
  thread_locals_catch_up(index->module_id);
  return REAL(__tls_get_addr)(index);
}
