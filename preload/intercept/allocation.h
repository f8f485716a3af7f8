/* What the malloc and new families share. */
#ifndef RETTOKEN_INTERCEPT_ALLOCATION_H
#define RETTOKEN_INTERCEPT_ALLOCATION_H

#include "base/real.h"
#include "heap/stack_depot.h"
#include "report/report.h"

/* Inlines a helper into the exported function, so that a stack trace starts at the program's
 * call. */
#define IN_CALLER static inline __attribute__((always_inline))

IN_CALLER void release(void *pointer, enum family family, size_t size, size_t alignment) {
  if (!pointer) return;
  struct claim claim = {family, size, alignment, STACK_ID_OF_CALLER()};
  enum free_error error = heap_free(pointer, &claim);
  if (UNLIKELY(error)) report_free(error, pointer, &claim);
}

/* Finds out whether the program has replaced some of the operators new and delete. */
void operators_init(void);

#endif
