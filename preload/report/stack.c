#include "report/stack.h"

#include "base/unwind.h"

static bool add_frame(const struct unwound_frame *frame, void *data) {
  struct stack *stack = data;
  stack->pcs[stack->depth++] = frame->pc - !frame->interrupted;
  return stack->depth < STACK_DEEPEST;
}

void stack_capture(struct stack *stack) {
  stack->depth = stack->hidden_inlined = 0;
  unwind_slowly(add_frame, stack);
}
