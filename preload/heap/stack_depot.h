/* The call stacks of allocations and frees. Each distinct one is stored once, under a number. */
#ifndef RETTOKEN_HEAP_STACK_DEPOT_H
#define RETTOKEN_HEAP_STACK_DEPOT_H

#include "arch/x86_64/frames.h"
#include "base/sys.h"
#include "common/options.h"

enum { TRACE_BITS = 18, TRACE_DEEPEST = 64, TRACE_MOST_PCS = 1 + TRACE_DEEPEST };

struct trace {
  uintptr_t entry;     /* in the function that the program called */
  uint32_t next_alike; /* in the same hash bucket */
  uint32_t owner;      /* as in struct thread */
  uint32_t depth;
  uint32_t reach; /* bytes of stack that hold the return addresses; 0 if they cannot be found */
  struct trace_frame {
    uintptr_t pc;
    uintptr_t offset; /* of the return address, from the first one */
  } frames[];
};

/* `frame` is the frame pointer of the function that the program called. Returns 0 if the stack
 * cannot be stored. */
uint32_t trace_record(const struct frame_record *frame);

/* For the body of a function that the program calls. */
#define TRACE_OF_CALLER()                                                                          \
  (options.malloc_context_size ? trace_record(__builtin_frame_address(0)) : 0)

/* NULL for number 0. */
const struct trace *trace_by_number(uint32_t number);

/* The stack of a trace other than 0, as the symbolizer takes it. Returns the count. */
size_t trace_pcs(uint32_t number, uintptr_t pcs[TRACE_MOST_PCS]);

/* The trace that would have been recorded during an exemption, or 0. */
uint32_t trace_exempted(uint32_t number);

void trace_after_fork(void);

#endif
