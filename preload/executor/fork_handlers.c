#include "executor/fork_handlers.h"

#include "base/engine.h"
#include "base/process.h"
#include "base/signal_action.h"
#include "base/thread.h"
#include "executor/children.h"
#include "executor/memory/thread_id.h"
#include "executor/server.h"
#include "rettoken-abi.h"

#include <unistd.h>

/* Set in the thread that is making the server's fork. */
static THREAD_LOCAL void (*after_fork)(void);
static int parent_process, parent_thread;

static void warn_of_threads(unsigned count) {
  bool deferred = traits.unit_flags & RETTOKEN_UNIT_DEFERRED;
  message_warn(
      "%u thread%s began before the snapshot, and a run has only those that a fork handler starts "
      "again. If runs hang, %sset %s",
      count, count == 1 ? "" : "s",
      deferred ? "set RETTOKEN_OPTIONS=snapshot=start; if a library's constructor starts them, "
               : "start them later, or ",
      engine->no_server_setting);
}

void server_note_fork_begins(void) {
  if (after_fork && thread_count_others()) warn_of_threads(thread_count_others());
}

/* The thread has a new id, and may hold locks under its old one. */
static long take_over_locks(void *unused) {
  (void)unused;
  thread_id_find_copies(parent_thread);
  thread_id_update_copies((int)SYS(gettid, 0));
  return 0;
}

void server_note_fork_child(void) {
  void (*function)(void) = after_fork;
  if (!function) return;
  after_fork = NULL;
  children_tie_to(parent_process);
  children_call_on_server_stack(take_over_locks, NULL);
  function();
}

void fork_handlers_run_after(void (*function)(void)) {
  if (!traits.has_fork_handlers && !thread_count_others()) {
    function();
    return;
  }
  parent_process = (int)SYS(getpid, 0);
  parent_thread = (int)SYS(gettid, 0);
  for (after_fork = function;;) {
    int child = fork();
    if (child == 0) return;
    if (child < 0) sys_fatal("cannot fork; the machine is short of memory or processes");
    set_action(SIGCHLD, &(struct kernel_action){0}, NULL);
    children_await_server(child);
  }
}
