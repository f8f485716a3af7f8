/* The stack trace of an error. */
#ifndef RETTOKEN_REPORT_STACK_H
#define RETTOKEN_REPORT_STACK_H

#include "base/sys.h"

enum { STACK_DEEPEST = 250 };

struct stack {
  size_t depth;
  size_t hidden_inlined;        /* how many of the innermost functions at pcs[0] are left out */
  uintptr_t pcs[STACK_DEEPEST]; /* they point into the instructions, not after them */
};

/* Takes the calling thread's. */
void stack_capture(struct stack *stack);

#endif
