/* Fork handlers. The runtime's own are registered before any of the program's, so they are the last
 * to prepare for a fork and the first to run in its child. */
#include "intercept/forks.h"

#include "base/process.h"
#include "base/thread.h"
#include "executor/server.h"
#include "heap/heap.h"
#include "heap/stack_depot.h"
#include "intercept/intercept.h"
#include "limits/memory.h"
#include "limits/timeout.h"
#include "poison/globals.h"
#include "pools/pools.h"

typedef void handler(void);

static void before(void) {
  server_note_fork_begins();
  heap_before_fork();
}

static void in_parent(void) { heap_after_fork(false); }

static void in_child(void) {
  heap_after_fork(true);
  stack_depot_after_fork();
  globals_after_fork();
  pools_after_fork();
  thread_forget_others();
  server_note_fork_child();
  timeout_after_fork();
  memory_limit_after_fork();
}

/* What pthread_atfork calls. */
INTERCEPT(int, __register_atfork, handler *prepare, handler *parent, handler *child, void *owner) {
  forks_init();
  traits.has_fork_handlers = true;
  return REAL(__register_atfork)(prepare, parent, child, owner);
}

/* Old programs call this one in libc itself. */
REPLACE(int, pthread_atfork, handler *prepare, handler *parent, handler *child) {
  return intercept___register_atfork(prepare, parent, child, NULL);
}

void forks_init(void) {
  static bool done;
  if (done) return;
  done = true;
  heap_init();
  REAL(__register_atfork)(before, in_parent, in_child, NULL);
}
