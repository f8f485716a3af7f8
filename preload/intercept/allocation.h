/* What the malloc and new families share. */
#ifndef RETTOKEN_INTERCEPT_ALLOCATION_H
#define RETTOKEN_INTERCEPT_ALLOCATION_H

#include "base/real.h"
#include "heap/stack_depot.h"
#include "report/report.h"

/* Inlines a helper into the exported function, so that a stack trace starts at the program's
 * call. */
#define IN_CALLER static inline __attribute__((always_inline))

/* The program's allocation hooks; see api/hooks.c. */
extern bool hooks_in_use;
void hooks_init(void);
void hooks_note_allocation(void *block, size_t size);
void hooks_note_free(void *pointer);

IN_CALLER void *allocate_for_program(const struct request *request) {
  void *block = heap_allocate(request);
  if (UNLIKELY(hooks_in_use) && block) hooks_note_allocation(block, request->size);
  return block;
}

/* If the run goes on, a block that was only freed in the wrong way must not become a leak. */
IN_CALLER void release_failed(enum free_error error, void *pointer, const struct claim *claim) {
  report_free(error, pointer, claim);
  if (error != FREE_WRONG_FAMILY && error != FREE_WRONG_TYPE) return;
  heap_change_family(pointer, FAMILY_MALLOC, 0);
  heap_free(pointer, &(struct claim){FAMILY_MALLOC, SIZE_UNKNOWN, 0, claim->stack_id});
}

IN_CALLER void release(void *pointer, enum family family, size_t size, size_t alignment) {
  if (!pointer) return;
  if (UNLIKELY(hooks_in_use)) hooks_note_free(pointer);
  struct claim claim = {family, size, alignment, STACK_ID_OF_CALLER()};
  enum free_error error = heap_free(pointer, &claim);
  if (UNLIKELY(error)) release_failed(error, pointer, &claim);
}

/* Finds out whether the program has replaced some of the operators new and delete. */
void operators_init(void);

#endif
