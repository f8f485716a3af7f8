#include "executor/supervisor.h"

#include "base/engine.h"
#include "base/signal_action.h"
#include "coverage/map.h"
#include "executor/children.h"
#include "executor/cutoff.h"
#include "executor/observer.h"
#include "executor/policy.h"
#include "executor/runner.h"
#include "executor/stats.h"
#include "executor/syscalls/cause.h"
#include "executor/syscalls/layer.h"
#include "server/descriptors.h"
#include "server/input.h"
#include "switching/sampling.h"
#include "switching/variants.h"

#include <errno.h>
#include <poll.h>
#include <sys/wait.h>

/* What a function that forks returns in the child. No wait status looks like it. */
enum { IN_CHILD = -1 };

/* The start-up may have ignored or handled these signals. The server needs their defaults, to wait
 * for children and to be ended, and each child gets the program's actions back. */
static const int server_signals[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};

struct supervisor {
  struct kernel_action programs_actions[COUNT_OF(server_signals)];
  int kill_status; /* the wait status of the last proxy that was killed */
};

/* With a `patience` of -1 it waits until the fuzzer has gone. */
static bool fuzzer_has_gone(int patience) {
  struct pollfd lifeline = {.fd = engine->lifeline};
  return SYS(poll, &lifeline, 1, patience) > 0;
}

static int spawn(const struct supervisor *self) {
  int child = children_fork();
  if (child < 0) sys_fatal("cannot fork; the machine is short of memory or processes");
  for (size_t i = 0; child == 0 && i < COUNT_OF(server_signals); i++)
    if (self->programs_actions[i].handler)
      set_action(server_signals[i], &self->programs_actions[i], NULL);
  return child;
}

/* The proxy only sleeps. It also ends when the fuzzer does, and so wakes a server that would
 * otherwise wait for a hanging run for ever. */
static void make_proxy(const struct supervisor *self, int *proxy) {
  int child = spawn(self);
  if (child) {
    __atomic_store_n(proxy, child, __ATOMIC_SEQ_CST);
    return;
  }
  for (int number = 1; number < SIGRTMIN; number++)
    set_action(number, &(struct kernel_action){0}, NULL);
  while (!fuzzer_has_gone(-1)) continue;
  SYS(exit_group, 0);
}

static void end_child(int child) {
  SYS(kill, child, SIGKILL);
  children_await(child);
}

static int *current_proxy(void) {
  return &shared->proxies[__atomic_load_n(&shared->turn, __ATOMIC_SEQ_CST)];
}

static bool fuzzer_knows(const int *proxy) {
  return shared->conversation.knows_pid && proxy == current_proxy();
}

static void make_proxies(const struct supervisor *self) {
  for (int *proxy = shared->proxies; proxy < shared->proxies + COUNT_OF(shared->proxies); proxy++)
    if (!*proxy && !fuzzer_knows(proxy)) make_proxy(self, proxy);
}

static void drop_proxies(void) {
  for (int *proxy = shared->proxies; proxy < shared->proxies + COUNT_OF(shared->proxies); proxy++) {
    if (!*proxy || fuzzer_knows(proxy)) continue;
    end_child(*proxy);
    *proxy = 0;
  }
}

/* Returns the child's status. If the proxy dies during a run, so does the child. */
static int await_child(struct supervisor *self, int child) {
  for (;;) {
    int status = 0;
    long ended = SYS(wait4, -1, &status, 0, NULL);
    if (ended == child || (ended < 0 && ended != -EINTR)) return status;
    int *proxy = &shared->proxies[ended == shared->proxies[1]];
    if (ended != *proxy) continue;
    __atomic_store_n(proxy, 0, __ATOMIC_SEQ_CST);
    self->kill_status = status;
    if (fuzzer_has_gone(0)) {
      end_child(child);
      SYS(exit_group, 0);
    }
    uint32_t running = RUN_ACTIVE;
    if (proxy == current_proxy() &&
        __atomic_compare_exchange_n(&shared->run_state, &running, RUN_KILLED, false,
                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
      SYS(kill, child, SIGKILL);
  }
}

static void answer_without_reset(int status, struct cause cause) {
  stats_note_not_reset(&cause);
  runner_answer(BY_FORK, status, false);
}

/* Runs the current input again, in a fork, under the proxy's pid. */
static struct outcome run_again(struct supervisor *self) {
  shared->run_state = *current_proxy() ? RUN_ACTIVE : RUN_KILLED;
  if (shared->run_state == RUN_KILLED) return (struct outcome){self->kill_status, 0};
  layers_after_run();
  input_rewind();
  layers_before_run();
  descriptors_rewind(true);
  coverage_clear();
  coverage_prime();
  int child = spawn(self);
  if (child == 0) return (struct outcome){IN_CHILD, 0};
  int status = await_child(self, child);
  return (struct outcome){shared->run_state == RUN_KILLED ? self->kill_status : status,
                          coverage_hash()};
}

static bool same(struct outcome a, struct outcome b) {
  return a.status == b.status && a.coverage == b.coverage;
}

/* Compares a finished reset run with a fork's, and returns the status to report. A difference
 * counts only if two forks agree with each other. But a crash is never tried again. */
static int audit(struct supervisor *self) {
  shared->counts.audits++;
  struct outcome first = run_again(self);
  if (first.status == IN_CHILD) return IN_CHILD;
  if (WIFSIGNALED(first.status) || same(first, shared->audited)) {
    policy_note_audit(WIFSIGNALED(first.status) && shared->run_state != RUN_KILLED);
    return first.status;
  }
  struct outcome second = run_again(self);
  if (second.status != IN_CHILD) policy_note_audit(same(first, second));
  return second.status;
}

static struct cause cause_of_end(int status) {
  if (shared->run_state == RUN_KILLED) return cause_named("timeout");
  if (WIFSIGNALED(status)) return cause_named("crash");
  if (shared->cutoff.was_cut) return cause_named("cut_short");
  return shared->retired.name[0] ? shared->retired : cause_named("unseen_exit");
}

/* Call when a runner has ended. If it had a run under way, this sends that run's status. Returns
 * false in the child of an audit. */
static bool settle(struct supervisor *self, enum executor executor, int status) {
  if (shared->run_state == RUN_NONE || shared->run_state == RUN_REQUESTED) return true;
  bool is_audit = shared->run_state == RUN_TO_AUDIT;
  struct cause cause = is_audit ? cause_named("audit") : cause_of_end(status);
  if (shared->run_state == RUN_KILLED) status = self->kill_status;
  if (is_audit && (status = audit(self)) == IN_CHILD) return false;
  shared->run_state = RUN_NONE;
  if (executor == BY_LOOP) {
    runner_answer(BY_LOOP, status, false);
    return true;
  }
  if (!is_audit) policy_note_lost_runner(&cause);
  answer_without_reset(status, cause);
  return true;
}

/* Waits for the next request, unless a runner has read it already, and readies the input. */
static void take_request(const struct supervisor *self) {
  bool left_over = shared->run_state == RUN_REQUESTED;
  shared->run_state = RUN_NONE;
  bool may_hand_over = !left_over && !shared->conversation.knows_pid;
  if (may_hand_over && variants_switch_is_due()) {
    drop_proxies();
    variants_switch();
  }
  enum run_request request = REQUEST_RUN_AFTER_KILL;
  if (may_hand_over && shared->clock_was_read)
    request = REQUEST_NONE;
  else if (!left_over)
    request = engine->await_request(&shared->conversation);
  /* A timeout may have struck the proxy just as the run ended. */
  if (request != REQUEST_RUN) drop_proxies();
  if (request == REQUEST_NONE) SYS(exit_group, 0);
  stats_begin_run();
  make_proxies(self);
  input_deliver(false);
  layers_before_run();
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
    cutoff_begin_run(executor, true);
    if (executor == BY_FORK) {
      int child = spawn(&self);
      if (observer) observer_meet(child);
      if (child == 0) return BY_FORK;
      engine->send_pid(&shared->conversation, child);
      policy_note_fork();
      if (observer) observer->follow(engine->lifeline);
      int status = await_child(&self, child);
      if (observer) observer_part();
      answer_without_reset(status, cause_named(shared->fallback[0] ? "fallback" : "option"));
      continue;
    }
    engine->send_pid(&shared->conversation, *current_proxy());
    if (!*current_proxy()) { /* the run's time was up before it could begin */
      shared->run_state = RUN_KILLED;
      settle(&self, executor, 0);
      continue;
    }
    shared->run_state = RUN_ACTIVE;
    shared->retired.name[0] = 0;
    shared->counts.runners++;
    int child = spawn(&self);
    if (child == 0) return executor;
    if (!settle(&self, executor, await_child(&self, child))) return BY_FORK;
  }
}
