#include "server/supervisor.h"

#include "server/call.h"
#include "server/coverage.h"
#include "server/descriptors.h"
#include "server/identity.h"
#include "server/input.h"
#include "server/observer.h"
#include "server/policy.h"
#include "server/protocol.h"
#include "server/runner.h"
#include "server/sampling.h"
#include "server/undo.h"
#include "server/variants.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* What a function that forks returns in the child. No wait status looks like it. */
enum { IN_CHILD = -1 };

/* The server must be able to wait, and to be ended, whatever the program has made of these. */
static const int server_signals[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};

struct supervisor {
  struct kernel_action programs_actions[COUNT_OF(server_signals)];
  int kill_status; /* the last stand-in's */
};

/* _Fork runs no fork handlers, and touches few pages. */
int supervisor_fork(void) {
  int error = errno, parent = (int)SYS(getpid, 0), child = _Fork();
  if (child < 0) errno = error;
  if (child != 0) return child;
  SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
  if (SYS(getppid, 0) != parent) SYS(exit_group, 0);
  identity_adopt((int)SYS(gettid, 0));
  return 0;
}

static int spawn(const struct supervisor *self) {
  int child = supervisor_fork();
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
  while (SYS(wait4, child, NULL, 0, NULL) == -EINTR) continue;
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

static void silence_output(void) {
  size_t count;
  const struct descriptor *old = descriptors_old(&count);
  long null = SYS(open, "/dev/null", O_WRONLY);
  for (size_t i = 0; i < count; i++)
    if (old[i].kind == DESCRIPTOR_OUTPUT) SYS(dup2, null, old[i].fd);
  SYS(close, null);
}

/* Runs the current input again, in a fork, under the stand-in's pid. */
static int repeat(struct supervisor *self, bool silent) {
  board->turn = board->stand_in ? TURN_RUNNING : TURN_KILLED;
  if (board->turn == TURN_KILLED) return self->kill_status;
  input_rewind();
  descriptors_rewind(true);
  coverage_clear();
  coverage_prime();
  int child = spawn(self);
  if (child == 0 && silent) silence_output();
  int status = child ? await_child(self, child) : IN_CHILD;
  return child && board->turn == TURN_KILLED ? self->kill_status : status;
}

static bool same(struct outcome a, struct outcome b) {
  return a.status == b.status && a.coverage == b.coverage;
}

/* A difference counts only if two forks agree with each other. */
static int audit(struct supervisor *self) {
  board->counts.audits++;
  struct outcome first = {repeat(self, false), 0}, second;
  if (first.status == IN_CHILD) return IN_CHILD;
  first.coverage = coverage_hash();
  if (same(first, board->audited)) {
    policy_note_audit(false);
    return first.status;
  }
  if ((second.status = repeat(self, true)) == IN_CHILD) return IN_CHILD;
  second.coverage = coverage_hash();
  policy_note_audit(same(first, second) && board->turn != TURN_KILLED);
  return second.status;
}

/* Answers whatever a runner that has ended left open. Returns false in a child. */
static bool settle(struct supervisor *self, enum executor executor, int status) {
  if (board->turn == TURN_NONE || board->turn == TURN_REQUEST) return true;
  if (board->turn == TURN_KILLED) {
    status = self->kill_status;
    if (executor == BY_RESET) files_release_output();
  } else if (board->turn == TURN_AUDIT) {
    status = audit(self);
    executor = BY_FORK;
  } else if (executor == BY_RESET) {
    board->counts.repeats++;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGSYS) board->refused_call = REFUSED_UNSEEN;
    policy_note_repeat();
    status = repeat(self, false);
    executor = BY_FORK;
  }
  if (status == IN_CHILD) return false;
  board->turn = TURN_NONE;
  runner_answer(executor, status);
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
  SYS(rt_sigprocmask, SIG_SETMASK, &(uint64_t){0}, NULL, sizeof(uint64_t));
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
      runner_answer(BY_FORK, status);
      continue;
    }
    board->turn = TURN_RUNNING;
    board->refused_call = REFUSED_NONE;
    board->counts.runners++;
    protocol_send(board->stand_in);
    int child = spawn(&self);
    if (child == 0) return executor;
    if (!settle(&self, executor, await_child(&self, child))) return BY_FORK;
  }
}
