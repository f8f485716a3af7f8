/* Holds the other threads still, and tells where each keeps its roots. */
#ifndef RETTOKEN_LEAKS_STOP_H
#define RETTOKEN_LEAKS_STOP_H

#include "base/sys.h"

struct thread_view {
  uintptr_t sp; /* nothing below it is in use */
  uintptr_t thread_pointer;
  struct range stack; /* empty if unknown */
  struct range signal_stack;
  struct range registers, vector_registers; /* where they are saved */
};

/* False if a thread does not stop; every later call then fails too. No thread is stopped in the
 * middle of the runtime's own code, but one may hold any lock. Call stop_end in either case. */
bool stop_others(void);
void stop_for_each(void (*visit)(const struct thread_view *));
void stop_end(void);

#endif
