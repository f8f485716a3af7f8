/* Each thread's number and stack. */
#ifndef RETTOKEN_BASE_THREAD_H
#define RETTOKEN_BASE_THREAD_H

#include "base/sys.h"

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))

#define THREAD_EXEMPT (1U << 31)

struct thread {
  unsigned number;    /* 0 for the main thread, and for one that pthread_create did not start */
  unsigned owner;     /* for stack traces: the number, plus THREAD_EXEMPT if exempt */
  struct range stack; /* empty if unknown */
  bool unwinding;     /* the runtime is using the unwinder, which must not be entered again */
  unsigned exemptions;
  struct thread *previous, *next;
};
extern THREAD_LOCAL struct thread this_thread;

/* Registers the main thread. */
void thread_init(void);

unsigned thread_next_number(void);
/* Where a thread was created, as an id in the stack depot. Only the newest few thousand are
 * remembered; the others have id 0. */
void thread_note_creation(unsigned number, uint32_t stack_id);
uint32_t thread_creation(unsigned number);
void thread_register(unsigned number, struct range stack);
void thread_unregister(void);
/* How many threads there are besides one, counting those that have yet to register. */
unsigned thread_count_others(void);

/* What the calling thread allocates between these is never a leak. They nest. */
static inline void thread_begin_exemption(void) {
  this_thread.exemptions++;
  this_thread.owner |= THREAD_EXEMPT;
}
static inline void thread_end_exemption(void) {
  if (this_thread.exemptions && --this_thread.exemptions == 0) this_thread.owner &= ~THREAD_EXEMPT;
}

/* Finds the running thread whose stack holds `address`. */
bool thread_owning(uintptr_t address, struct thread *found);

/* Visits the main thread and all registered ones, under a lock. */
void thread_for_each(void (*visit)(const struct thread *));

/* In the child of a fork, where only the calling thread lives on. */
void thread_forget_others(void);

#endif
