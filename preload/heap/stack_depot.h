/* The stack traces of allocations and frees. Each distinct one is stored once, under a number that
 * fits in a block's header: its stack id. The id 0 means none. */
#ifndef RETTOKEN_HEAP_STACK_DEPOT_H
#define RETTOKEN_HEAP_STACK_DEPOT_H

#include "arch/x86_64/frames.h"
#include "base/sys.h"
#include "common/options.h"

enum {
  STACK_ID_BITS = 18,
  STACK_TRACE_FOLLOWERS = 4,
  STACK_TRACE_DEEPEST = 64,
  STACK_TRACE_MOST_PCS = 1 + STACK_TRACE_DEEPEST
};

struct stack_trace {
  uintptr_t entry; /* in the function that the program called */
  uint32_t id;
  uint32_t next_in_bucket; /* in the same hash bucket */
  uint32_t owner;          /* as in struct thread */
  uint32_t depth;
  uint32_t reach; /* bytes of stack that hold the return addresses; 0 if they cannot be found */
  /* What its thread has recorded right after it, by a hash of the caller. It may be outdated. */
  struct stack_trace *followers[STACK_TRACE_FOLLOWERS];
  struct stack_trace_frame {
    uintptr_t pc;
    uintptr_t offset; /* of the return address, from the first one */
  } frames[];
};

/* `frame` is the frame pointer of the function that the program called. Returns 0 if the stack
 * cannot be stored. */
uint32_t stack_depot_record(const struct frame_record *frame);

/* For the body of a function that the program calls. */
#define STACK_ID_OF_CALLER()                                                                       \
  (options.malloc_context_size ? stack_depot_record(__builtin_frame_address(0)) : 0)

/* Leaves the callers of the function with this frame out of the calling thread's stack traces,
 * until it is called with NULL. */
void stack_depot_stop_at(const void *frame);

/* NULL for id 0. */
const struct stack_trace *stack_depot_get(uint32_t id);

/* Writes out the stack trace of an id other than 0, as the symbolizer takes it. Returns the
 * count. */
size_t stack_depot_pcs(uint32_t id, uintptr_t pcs[STACK_TRACE_MOST_PCS]);

/* The id of the same stack trace with THREAD_EXEMPT set, so that its block is never a leak; or
 * 0. */
uint32_t stack_depot_exempted(uint32_t id);

void stack_depot_after_fork(void);

#endif
