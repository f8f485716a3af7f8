/* Code that runs in a copy. Signal handlers and unwinders are shown the original's addresses. */
#ifndef RETTOKEN_BASE_MOVED_H
#define RETTOKEN_BASE_MOVED_H

#include "base/sys.h"
#include "trace-plan.h"

struct moved {
  struct range original, copy;
  const struct plan_twin *twins;
  size_t count;
};

void moved_add(const struct moved *code);

/* Both give back any other address as it is. */
uintptr_t moved_to_original(uintptr_t pc);
uintptr_t moved_to_copy(uintptr_t pc);

#endif
