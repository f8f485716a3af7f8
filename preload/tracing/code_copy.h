/* With software coverage, a file's code runs in an instrumented copy. This translates addresses
 * between the two, so that signal handlers and unwinders can be shown the original's. */
#ifndef RETTOKEN_TRACING_CODE_COPY_H
#define RETTOKEN_TRACING_CODE_COPY_H

#include "base/sys.h"
#include "trace-plan.h"

struct code_copy {
  struct range original, copy;
  const struct plan_offsets *offset_map; /* where each instruction lies in both */
  size_t count;
};

void code_copy_add(const struct code_copy *code);

/* Both give back any other address as it is. */
uintptr_t pc_in_original(uintptr_t pc);
uintptr_t pc_in_copy(uintptr_t pc);

#endif
