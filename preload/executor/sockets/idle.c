#include "executor/sockets/idle.h"

#include "common/options.h"
#include "common/text.h"
#include "executor/sockets/client.h"
#include "executor/sockets/family.h"
#include "executor/sockets/files.h"
#include "executor/sockets/network.h"
#include "executor/sockets/threads.h"
#include "report/report.h"

#include <stdio.h>
#include <unistd.h>

void __lsan_do_leak_check(void);

/* How many timeouts a thread gets after the client's last progress. The bounds end the runs of a
 * server that never stops ticking. */
enum { MOST_SLEEPS = 1000, MOST_TIMEOUTS = 16, SLEEPS_TO_SETTLE = 4 };

/* How long the start-up may take: in timeouts, and in real milliseconds spent on its children. */
enum { MOST_START_UP_TIMEOUTS = 10000, MOST_START_UP_NAPS = 4000, HELPER_NAP = 10 };

static void (*begin_run)(void);
static unsigned timer_timeouts;
static bool has_checked_end;

void idle_start(void (*function)(void)) { begin_run = function; }

void idle_note_progress(void) {
  FOR_EACH_THREAD(thread) thread->timeouts = 0;
  timer_timeouts = current_thread->failed_polls = 0;
}

static bool is_short_sleep(const struct wait *wait) {
  return wait->kind == WAIT_SLEEP && wait->deadline - wait->began <= SECOND;
}

/* Whether a thread may have work on the input to do once its wait has timed out. */
static bool may_work_after_timeout(const struct user_thread *thread) {
  const struct wait *wait = thread->wait, *first = &thread->at_snapshot;
  if (wait->kind == WAIT_SLEEP && wait->place != first->place)
    return thread->timeouts < MOST_SLEEPS;
  if (thread->timeouts >= MOST_TIMEOUTS) return false;
  /* It is back in its idle loop, where it may be looking for work now and then. */
  if (wait->kind == WAIT_SLEEP)
    return client_is_waiting() ||
           (is_short_sleep(wait) && (!thread->timeouts || files_connection()));
  /* A deadline that has come nearer since the snapshot belongs to a timer that the input has set.
   */
  return !first->deadline || wait->deadline < first->deadline - 2 * MILLISECOND ||
         client_is_waiting() || files_connection();
}

static bool may_be_starting(const struct user_thread *thread) {
  return is_short_sleep(thread->wait) && thread->timeouts < SLEEPS_TO_SETTLE;
}

struct timeout {
  int64_t deadline;
  unsigned *count;
};

static struct timeout first_timeout(bool (*counts)(const struct user_thread *)) {
  struct timeout first = {NEVER, &timer_timeouts};
  FOR_EACH_THREAD(thread) {
    if (thread->wait->deadline < first.deadline && (!counts || counts(thread)))
      first = (struct timeout){thread->wait->deadline, &thread->timeouts};
  }
  return first;
}

static struct timeout or_timer(struct timeout first, bool old_too) {
  int64_t deadline = timers_next(old_too);
  return deadline < first.deadline ? (struct timeout){deadline, &timer_timeouts} : first;
}

static bool let_pass(struct timeout timeout) {
  if (timeout.deadline == NEVER) return false;
  ++*timeout.count;
  clock_jump_to(timeout.deadline);
  return true;
}

#define STAY_IN_FRONT                                                                              \
  "give it its options to stay in the foreground as one process, and in a script use exec"

static __attribute__((noreturn)) void give_up_waiting(const char *how) {
  char buffer[300], list[400];
  struct text what = text_on(buffer, sizeof buffer), others = text_on(list, sizeof list);
  text_add(&what, "%s without waiting for a client on %s", how, options.socket);
  family_dismiss();
  bool listens = network_list_listeners(&others);
  if (others.length && !listens)
    sys_fatal("the program %s; it listens on %s, so name that as the socket", buffer, list);
  if (family_has_had_children())
    sys_fatal("the program starts another process and %s; if it is a daemon, " STAY_IN_FRONT,
              buffer);
  sys_fatal("the program %s; check its arguments and its own messages", buffer);
}

static void end_start_up(void) {
  FOR_EACH_THREAD(thread) {
    thread->at_snapshot = *thread->wait;
    thread->timeouts = 0;
  }
  timer_timeouts = 0;
  begin_run();
}

static void pass_in_start_up(void) {
  static unsigned timeouts, naps;
  bool awaits_client = network_choose_listener();
  if (!family_is_head()) {
    if (awaits_client) family_note_child_listens();
    family_nap(HELPER_NAP);
    clock_jump_to(clock_after(HELPER_NAP * MILLISECOND));
  } else if (awaits_client) {
    if (!let_pass(first_timeout(may_be_starting))) end_start_up();
  } else if (family_child_listens()) {
    family_dismiss();
    sys_fatal("the program waits for clients on %s only in a child process; " STAY_IN_FRONT,
              options.socket);
  } else if (naps < MOST_START_UP_NAPS && family_spawned_child_works()) {
    naps++;
    clock_jump_to(clock_after(MILLISECOND));
  } else if (timeouts++ == MOST_START_UP_TIMEOUTS ||
             !let_pass(or_timer(first_timeout(NULL), true))) {
    give_up_waiting("goes idle");
  }
}

static void check_end(void) {
  has_checked_end = true;
  family_pass_on_failure();
  if (family_has_had_children()) family_dismiss();
  report_refuse_clean_end();
  if (!process.fuzzed && client_was_ignored()) message_warn(SOCKET_INPUT_IGNORED);
}

static void end_run(void) {
  check_end();
  if (this_run.by_reset) PASS_ON(&(struct call){0}, exit_group, 0);
  if (options.detect_leaks) __lsan_do_leak_check();
  if (!process.fuzzed) fcloseall(); /* it flushes without waiting for a thread's lock */
  _exit(0);
}

void idle_pass(unsigned activity) {
  if (in_start_up) {
    pass_in_start_up();
    return;
  }
  if (files_connection() && client_hang_up()) {
    files_connection()->changes++;
    family_begin_looking(true);
    return;
  }
  struct timeout timeout = first_timeout(may_work_after_timeout);
  if (timer_timeouts < MOST_TIMEOUTS)
    timeout = or_timer(timeout, client_is_waiting() || files_connection());
  enum family_state state = family_look(activity, timeout.deadline != NEVER);
  if (state == FAMILY_WORKS || let_pass(timeout)) return;
  if (state == FAMILY_IS_DONE && family_is_head()) end_run();
  family_nap(1);
}

static void await_children(void) {
  /* They may be waiting for the end of a pipe, which the exit would close. */
  files_close_channels();
  unsigned activity = family_begin_looking(true);
  while (family_look(activity, false) != FAMILY_IS_DONE) {
    family_nap(1);
    activity = family_begin_looking(false);
  }
}

void idle_before_exit(int status) {
  if (in_start_up) {
    char buffer[40];
    struct text how = text_on(buffer, sizeof buffer);
    text_add(&how, "exits with status %d", status);
    give_up_waiting(buffer);
  }
  if (has_checked_end) return;
  if (family_has_had_children()) await_children();
  check_end();
}
