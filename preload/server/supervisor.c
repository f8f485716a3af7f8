#include "server/supervisor.h"

#include "base/signal_action.h"
#include "executor/syscalls/cause.h"
#include "server/children.h"
#include "server/coverage.h"
#include "server/descriptors.h"
#include "server/input.h"
#include "server/observer.h"
#include "server/policy.h"
#include "server/protocol.h"
#include "server/runner.h"
#include "server/sampling.h"
#include "server/stats.h"
#include "server/variants.h"

#include <errno.h>
#include <sys/wait.h>

/* What a function that forks returns in the child. No wait status looks like it. */
enum { IN_CHILD = -1 };

/* The server must be able to wait, and to be ended, whatever the program has made of these. */
static const int server_signals[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};

struct supervisor {
  struct kernel_action programs_actions[COUNT_OF(server_signals)];
  int kill_status; /* the last stand-in's */
};

static int spawn(const struct supervisor *self) {
  int child = children_fork();
  if (child < 0) sys_fatal("cannot fork; the machine is short of memory or processes");
  for (size_t i = 0; child == 0 && i < COUNT_OF(server_signals); i++)
    if (self->programs_actions[i].handler)
      set_action(server_signals[i], &self->programs_actions[i], NULL);
  return child;
}

/* The stand-in also ends when the fuzzer does, which tells a server that is waiting for a hang. */
static void make_stand_in(const struct supervisor *self) {
  int child = spawn(self);
  if (child) {
    __atomic_store_n(&board->stand_in, child, __ATOMIC_SEQ_CST);
    return;
  }
  for (int number = 1; number < SIGRTMIN; number++)
    set_action(number, &(struct kernel_action){0}, NULL);
  while (!protocol_fuzzer_gone(-1)) continue;
  SYS(exit_group, 0);
}

static void end_child(int child) {
  SYS(kill, child, SIGKILL);
  children_await(child);
}

static void drop_stand_in(void) {
  if (board->stand_in) end_child(board->stand_in);
  board->stand_in = 0;
}

/* Returns the child's status. If the stand-in dies during a run, so does the child. */
static int await_child(struct supervisor *self, int child) {
  for (;;) {
    int status = 0;
    long ended = SYS(wait4, -1, &status, 0, NULL);
    if (ended == child || (ended < 0 && ended != -EINTR)) return status;
    if (ended != board->stand_in) continue;
    __atomic_store_n(&board->stand_in, 0, __ATOMIC_SEQ_CST);
    self->kill_status = status;
    if (protocol_fuzzer_gone(0)) {
      end_child(child);
      SYS(exit_group, 0);
    }
    uint32_t running = TURN_RUNNING;
    if (__atomic_compare_exchange_n(&board->turn, &running, TURN_KILLED, false, __ATOMIC_SEQ_CST,
                                    __ATOMIC_SEQ_CST))
      SYS(kill, child, SIGKILL);
  }
}

static void answer_without_reset(int status, struct cause cause) {
  stats_note_not_reset(&cause);
  runner_answer(BY_FORK, status);
}

/* Runs the current input again, in a fork, under the stand-in's pid. */
static struct outcome run_again(struct supervisor *self) {
  board->turn = board->stand_in ? TURN_RUNNING : TURN_KILLED;
  if (board->turn == TURN_KILLED) return (struct outcome){self->kill_status, 0};
  input_rewind();
  descriptors_rewind(true);
  coverage_clear();
  coverage_prime();
  int child = spawn(self);
  if (child == 0) return (struct outcome){IN_CHILD, 0};
  int status = await_child(self, child);
  return (struct outcome){board->turn == TURN_KILLED ? self->kill_status : status, coverage_hash()};
}

static bool same(struct outcome a, struct outcome b) {
  return a.status == b.status && a.coverage == b.coverage;
}

/* Compares a finished reset run with a fork's, and returns the status to report. A difference
 * counts only if two forks agree with each other. But a crash is never tried again. */
static int audit(struct supervisor *self) {
  board->counts.audits++;
  struct outcome first = run_again(self);
  if (first.status == IN_CHILD) return IN_CHILD;
  if (WIFSIGNALED(first.status) || same(first, board->audited)) {
    policy_note_audit(WIFSIGNALED(first.status) && board->turn != TURN_KILLED);
    return first.status;
  }
  struct outcome second = run_again(self);
  if (second.status != IN_CHILD) policy_note_audit(same(first, second));
  return second.status;
}

static struct cause cause_of_end(int status) {
  if (board->turn == TURN_KILLED) return cause_named("timeout");
  if (WIFSIGNALED(status)) return cause_named("crash");
  return board->retired.name[0] ? board->retired : cause_named("unseen_exit");
}

/* Answers whatever a runner that has ended left open. Returns false in a child. */
static bool settle(struct supervisor *self, enum executor executor, int status) {
  if (board->turn == TURN_NONE || board->turn == TURN_REQUEST) return true;
  bool is_audit = board->turn == TURN_AUDIT;
  struct cause cause = is_audit ? cause_named("audit") : cause_of_end(status);
  if (board->turn == TURN_KILLED) status = self->kill_status;
  if (is_audit && (status = audit(self)) == IN_CHILD) return false;
  board->turn = TURN_NONE;
  if (executor == BY_LOOP) {
    runner_answer(BY_LOOP, status);
    return true;
  }
  if (!is_audit) policy_note_lost_runner(&cause);
  answer_without_reset(status, cause);
  return true;
}

static void take_request(const struct supervisor *self) {
  bool left_over = board->turn == TURN_REQUEST;
  board->turn = TURN_NONE;
  if (!left_over && variants_switch_is_due()) {
    drop_stand_in();
    variants_switch();
  }
  enum request request = REQUEST_RUN_AFTER_KILL;
  if (!left_over) request = board->clock_was_read ? REQUEST_NONE : protocol_await_request();
  /* A timeout may have struck the stand-in just as the run ended. */
  if (request != REQUEST_RUN) drop_stand_in();
  if (request == REQUEST_NONE) SYS(exit_group, 0);
  if (!board->stand_in) make_stand_in(self);
  input_deliver(false);
  descriptors_rewind(true);
  coverage_prime();
  sampling_begin_run();
}

enum executor supervisor_run(void) {
  struct supervisor self = {.kill_status = SIGKILL};
  for (size_t i = 0; i < COUNT_OF(server_signals); i++)
    set_action(server_signals[i], &(struct kernel_action){0}, &self.programs_actions[i]);
  change_signal_mask(SIG_SETMASK, 0);
  for (;;) {
    take_request(&self);
    enum executor executor = policy_executor();
    if (executor == BY_FORK) {
      int child = spawn(&self);
      if (observer) observer_meet(child);
      if (child == 0) return BY_FORK;
      protocol_send(child);
      policy_note_fork();
      if (observer) observer->follow(STATUS_FD);
      int status = await_child(&self, child);
      if (observer) observer_part();
      answer_without_reset(status, cause_named(board->fallback[0] ? "fallback" : "option"));
      continue;
    }
    board->turn = TURN_RUNNING;
    board->retired.name[0] = 0;
    board->counts.runners++;
    protocol_send(board->stand_in);
    int child = spawn(&self);
    if (child == 0) return executor;
    if (!settle(&self, executor, await_child(&self, child))) return BY_FORK;
  }
}
