#include "executor/snapshot.h"

#include "base/thread.h"
#include "common/text.h"
#include "executor/children.h"
#include "executor/fork_handlers.h"
#include "executor/memory/thread_id.h"
#include "executor/server.h"
#include "executor/sockets/sockets.h"
#include "executor/syscalls/watch.h"
#include "server/descriptors.h"
#include "server/shared.h"

#include <time.h>

static void (*serve)(const char *where);
static bool watching, taken;

static bool clock_was_read; /* by the start-up */
static int64_t taken_at, clock_shift;

static int64_t now(void) { return (int64_t)sys_now(); }

static void stop_watching(void) {
  if (watching) watch_stop();
  watching = false;
}

static void take(const char *where) {
  stop_watching();
  taken = true;
  taken_at = now();
  serve(where);
}

static const char *where_now;
static void take_now(void) { take(where_now); }

void snapshot_now(void (*function)(const char *), const char *where) {
  if (taken) return;
  serve = function;
  where_now = where;
  if (watching)
    take_now();
  else
    fork_handlers_run_after(take_now);
}

/* Takes each system call of the start-up, and the snapshot at the first that its rule refuses. */
static long take_call(struct call *call) {
  const struct rule *rule = rule_of(call->number);
  long result = rule->in_start_up ? rule->in_start_up(call) : CALL_REFUSED;
  if (result != CALL_REFUSED) return result;
  static char where[80];
  struct text text = text_on(where, sizeof where);
  text_add(&text, "input, or earlier: at system call %ld (%s)", call->number,
           call_name(call->number) ?: "unknown");
  take(where);
  /* Only children get here. The call has not been made yet, so it is the first of every run. */
  return this_run.by_reset && syscall_handler ? syscall_handler(call) : syscall_repeat(call);
}

static bool start_watching(void) {
  watch_prepare(take_call);
  return watching = watch_start();
}

static void watch_start_up(void) {
  if (!start_watching()) take("start, since this kernel cannot trap the start-up's system calls");
}

void snapshot_later(void (*function)(const char *)) {
  serve = function;
  fork_handlers_run_after(watch_start_up);
}

static void watch_server_start_up(void) { sockets_watch_start_up(take_now); }

void snapshot_at_first_wait(void (*function)(const char *)) {
  serve = function;
  where_now = "the first wait for a client";
  /* The layer keeps the threads that start from here on, so those need no fork handlers. */
  if (thread_count_others())
    fork_handlers_run_after(watch_server_start_up);
  else
    watch_server_start_up();
}

/* A program that notes the time at its start and again in a run would see hours pass. But most
 * only seed something, and their start-up is worth saving. So the start-up goes on in a child, and
 * this process waits in reserve. It takes over, with a snapshot before the clock, if a run ever
 * reads the clock too. Returns whether this process is to take the snapshot now. */
static long wait_in_reserve(void *unused) {
  (void)unused;
  stop_watching();
  descriptors_survey();
  thread_id_find_copies((int)SYS(gettid, 0));
  struct kernel_action on_child;
  set_action(SIGCHLD, &(struct kernel_action){0}, &on_child);
  int child = children_fork();
  if (child > 0) children_await_server(child);
  set_action(SIGCHLD, &on_child, NULL);
  if (child == 0) return !(clock_was_read = start_watching());
  descriptors_rewind(true);
  return true;
}

int64_t server_note_clock(void) {
  if (LIKELY(!watching && !clock_was_read)) return 0;
  if (watching && !clock_was_read && children_call_on_server_stack(wait_in_reserve, NULL))
    take("input, or earlier: at the first reading of the clock");
  if (!taken || !clock_was_read) return 0;
  /* This is the last run from this snapshot. For it, no time has passed since then. */
  shared->clock_was_read = true;
  if (!clock_shift) clock_shift = now() - taken_at;
  return clock_shift;
}
