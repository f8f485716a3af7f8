/* Runs all of the program's threads on one kernel thread, each until it waits.
 *
 * So the layer knows when nothing is left to do, threads take the same turns in every run, and a
 * waiting thread is only memory, which a fork copies and a reset puts back. The kernel knows just
 * the *home* thread, whose stack also serves to choose the next. Nothing here needs a lock. */
#ifndef RETTOKEN_EXECUTOR_SOCKETS_THREADS_H
#define RETTOKEN_EXECUTOR_SOCKETS_THREADS_H

#include "executor/sockets/calls.h"
#include "executor/sockets/clock.h"

#include <linux/sched.h>

enum wait_kind {
  WAIT_EVENT, /* for a descriptor, a signal or a child */
  WAIT_FUTEX,
  WAIT_SLEEP,
};

/* Lies on the waiting thread's stack, often as the first member of a larger structure. */
struct wait {
  enum wait_kind kind;
  bool (*is_over)(struct wait *); /* may be NULL; any thread may call it, any number of times */
  int64_t began, deadline;
  bool restarts;           /* it goes on after a signal handler, as with SA_RESTART */
  const uint64_t *mask;    /* the signals that are blocked meanwhile, if set */
  uint64_t place;          /* of a sleep: a hash of its callers */
  unsigned signals_before; /* the thread's signals_handled at the beginning */
  bool over;
};

struct user_thread {
  int id; /* 0 if the slot is free */
  bool is_leak_root;
  int *id_to_clear;
  void *place;
  uintptr_t pointer;
  uint64_t mask, pending; /* signals; `pending` are those sent to this thread alone */
  unsigned signals_handled;
  unsigned failed_polls; /* in a row */
  struct wait *wait;     /* NULL if it can run */

  /* For idle.c. */
  struct wait at_snapshot; /* zeros if the thread is younger */
  unsigned timeouts;       /* that were let pass since the client's last progress */
};

extern struct user_thread threads[], *current_thread;
extern size_t thread_count; /* of slots; some may be free */
#define HOME_THREAD (&threads[0])
#define FOR_EACH_THREAD(thread)                                                                    \
  for (struct user_thread *thread = threads; thread < threads + thread_count; thread++)            \
    if (thread->id)

/* Makes the calling thread the home thread, and the only one. Its id is the process's, as the
 * program sees it. */
void threads_start(void);

/* Starts a thread, which has the next turn. */
long threads_clone(struct call *call, const struct clone_args *clone);

/* Lets other threads run until the wait ends. Returns 0 if it is over, -ETIMEDOUT or -EINTR. */
long threads_wait(struct wait *wait);
long threads_sleep(int64_t deadline);
void threads_yield(void);

/* Call when the program has asked without waiting, and found nothing. If it keeps doing so, that
 * counts as sleeping. */
void threads_note_failed_poll(void);

/* Runs the handlers for the calling thread's pending signals, unless it blocks them. */
void threads_deliver_signals(void);

/* Gives the calling thread the home thread's storage and mask, as the end of a run expects. */
void threads_come_home(void);

/* In futex.c. Returns how many it woke. */
long futex_wake(const void *word, long most, uint32_t bits);

#endif
