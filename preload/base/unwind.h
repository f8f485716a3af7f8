/* Walking the calling thread's stack, with no need for frame pointers. */
#ifndef RETTOKEN_BASE_UNWIND_H
#define RETTOKEN_BASE_UNWIND_H

#include "arch/x86_64/frames.h"
#include "base/sys.h"

struct unwound_frame {
  uintptr_t pc;     /* a return address, unless `interrupted` */
  uintptr_t sp;     /* the stack pointer at that place */
  bool interrupted; /* by a signal: pc is the instruction itself */
};

/* Visits frames from the caller's outwards while `visit` returns true. It takes any frame that
 * libgcc does, at about a microsecond each. */
void unwind_slowly(bool (*visit)(const struct unwound_frame *, void *), void *data);

/* The same in a signal handler, from the frame that the signal has interrupted. In the middle of a
 * jump or an exception the stack makes no sense, and the walk may fault. It then returns false. */
bool unwind_interrupted(bool (*visit)(const struct unwound_frame *, void *), void *data);

/* For the handler of SIGSEGV. It does not return if the thread has faulted in such a walk. */
void unwind_escape_fault(void);

/* The start of the function that a return address lies in, or 0. */
uintptr_t unwind_function_holding(uintptr_t pc);

struct unwind_cursor {
  uintptr_t pc, sp, bp; /* pc is a return address, and was read from just below sp */
};

/* A cursor in the caller of the function that `frame` belongs to. */
static inline struct unwind_cursor unwind_cursor_above(const struct frame_record *frame) {
  return (struct unwind_cursor){frame->return_address, frame_callers_sp(frame),
                                (uintptr_t)frame->caller};
}

enum unwind_step { UNWIND_MOVED, UNWIND_AT_END, UNWIND_TOO_HARD };

/* Moves to the caller by cached rules, reading only from `stack`. Signal frames and realigned ones
 * are too hard. */
enum unwind_step unwind_quickly(struct unwind_cursor *cursor, struct range stack);

/* Moves the cache of rules to shared memory, so that a forked run finds those that earlier runs
 * have worked out. */
void unwind_share_rules(void);

#endif
