#include "executor/sockets/family.h"

#include "base/signal_action.h"
#include "common/options.h"
#include "executor/sockets/threads.h"
#include "executor/syscalls/run.h"
#include "executor/syscalls/watch.h"
#include "report/report.h"

#include <linux/futex.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { MOST_MEMBERS = 4096, WORKING = 0, PATIENCE_MS = 50 };

/* In shared memory. The first member is the head. */
static struct relatives {
  unsigned run;      /* counts runs; 0 in the start-up */
  unsigned activity; /* rises when a member has worked; never WORKING */
  unsigned count;
  int fatal_signal; /* of a member that has failed */
  bool has_reported, child_listens, start_up_is_dismissed;
  struct member {
    int id;
    unsigned idle_at;   /* the activity at which it last found nothing to do, or WORKING */
    unsigned may_begin; /* a futex */
    bool awaits_timeout, excused, executes, ended;
  } members[MOST_MEMBERS];
} *volatile family;

static struct member *self;
static unsigned own_run;
static bool is_child, has_forked, has_spawned, awaits_spawned;
static long spawner; /* the process's real id, while a child may be running in its memory */
static int first_process, head; /* the id that the program knows, and the real one in this run */

static void note_report(void) {
  if (is_child && own_run == family->run) family->has_reported = true;
}

void family_start(void) {
  if (!(family = sys_map(sizeof *family, true))) sys_fatal("no memory for socket=");
  first_process = (int)SYS(getpid, 0);
  self = family->members;
  report_add_preparation(note_report);
}

void family_clear(void) {
  family->run++;
  family->activity = family->count = 1;
  family->fatal_signal = 0;
  family->has_reported = false;
  family->members[0] = (struct member){0};
}

void family_begin_run(void) {
  own_run = family->run;
  has_forked = has_spawned = awaits_spawned = false;
}

void family_dismiss(void) {
  family->run++;
  family->start_up_is_dismissed |= in_start_up;
}

bool family_is_head(void) { return !is_child; }
bool family_has_had_children(void) { return has_forked || has_spawned; }

static bool has_live_children(void) {
  siginfo_t info = {0};
  return SYS(waitid, P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid;
}

void family_check_dismissal(void) {
  if (LIKELY(!is_child)) return;
  if (in_start_up ? family->start_up_is_dismissed || SYS(kill, first_process, 0) == -ESRCH
                  : own_run != family->run)
    SYS(exit_group, 0);
}

static bool takes_part(void) { return !in_start_up && (is_child || has_forked); }

/* A child begins once its parent waits, so that they do not race and a run can be repeated. The
 * parent may be in a call that the layer does not see as a wait, so the child's patience ends. */
static void await_turn(void) {
  const struct timespec patience = clock_timespec(PATIENCE_MS * MILLISECOND);
  if (!in_start_up) SYS(futex, &self->may_begin, FUTEX_WAIT, false, &patience);
}

int family_real_id(int id) {
  if (id == HOME_THREAD->id) return (int)SYS(getpid, 0);
  return is_child && id == first_process ? head : id;
}

int family_known_id(int id) { return is_child && id == head ? first_process : id; }

long family_fork(struct call *call) {
  unsigned place = in_start_up ? 0 : __atomic_fetch_add(&family->count, 1, __ATOMIC_SEQ_CST);
  if (place >= MOST_MEMBERS) return -EAGAIN;
  struct member *member = &family->members[place];
  *member = (struct member){0};
  has_forked = true;
  awaits_spawned |= in_start_up;
  if (!is_child) head = (int)SYS(getpid, 0);
  run_retire(call);
  /* The parent's handler for SIGCHLD must not reap the child before its id is known. */
  uint64_t mask = change_signal_mask(SIG_BLOCK, signal_bit(SIGCHLD));
  long child = call_make(call);
  if (child > 0) member->id = (int)child;
  if (child < 0) member->ended = true;
  if (child == 0) {
    if (!is_child) SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
    is_child = true;
    has_spawned = awaits_spawned = false;
    self = member;
    threads_start();
    watch_start();
    await_turn();
  }
  change_signal_mask(SIG_SETMASK, mask);
  return child;
}

void family_note_spawn(void) {
  has_spawned = awaits_spawned = true;
  spawner = SYS(getpid, 0);
}

bool family_is_spawned_child(void) {
  if (LIKELY(!spawner)) return false;
  if (SYS(getpid, 0) != spawner) return true;
  spawner = 0;
  return false;
}

#define FOR_EACH_MEMBER(member)                                                                    \
  for (struct member *member = family->members;                                                    \
       member < family->members + lesser(family->count, MOST_MEMBERS); member++)

void family_excuse(int id) {
  if (!takes_part()) return;
  if (!id) self->excused = true;
  FOR_EACH_MEMBER(member) member->excused |= id < 0 || (id && member->id == id);
}

void family_note_execution(bool is_underway) {
  if (takes_part()) self->executes = self->excused = is_underway;
}

/* Waits for up to that long, and returns whether the member has ended. */
static bool await_end(const struct member *member, int milliseconds) {
  struct pollfd process = {member->id ? (int)SYS(pidfd_open, member->id, 0) : -1, POLLIN, 0};
  if (process.fd == -ESRCH) return true;
  bool ended = SYS(poll, &process, 1, milliseconds) > 0;
  if (process.fd >= 0) SYS(close, process.fd);
  return ended;
}

/* Waits until the member waits too, or has ended. An executed program does not tell of its waits.
 */
static void give_turn(struct member *member) {
  if (!__atomic_exchange_n(&member->may_begin, true, __ATOMIC_SEQ_CST))
    SYS(futex, &member->may_begin, FUTEX_WAKE, 1);
  for (int waited = 0; !await_end(member, 1) && waited < PATIENCE_MS; waited++)
    if (member->executes || __atomic_load_n(&member->idle_at, __ATOMIC_SEQ_CST) != WORKING) return;
}

static bool is_failure(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGILL || signal == SIGFPE ||
         signal == SIGABRT || signal == SIGTRAP;
}

void family_expect_signal(int signal) {
  if (signal && !is_failure(signal)) family_excuse(0);
}

/* Only a parent learns a status, and none does if it ignores SIGCHLD. But a process that ends in an
 * orderly way makes a system call for it, and has been excused. */
static void note_end(struct member *member) {
  siginfo_t info = {0};
  SYS(waitid, P_PID, member->id, &info, WEXITED | WNOHANG | WNOWAIT);
  if (info.si_pid && info.si_code != CLD_EXITED && is_failure(info.si_status))
    family->fatal_signal = info.si_status;
  else if (!info.si_pid && !member->excused && !family->fatal_signal)
    family->fatal_signal = SIGABRT;
  __atomic_add_fetch(&family->activity, 1, __ATOMIC_SEQ_CST);
  __atomic_store_n(&member->ended, true, __ATOMIC_SEQ_CST);
}

void family_review(void) {
  if (!takes_part()) return;
  FOR_EACH_MEMBER(member) {
    if (member != self && member->id && !member->ended && await_end(member, 0)) note_end(member);
  }
}

void family_pass_on_failure(void) {
  if (!takes_part() || !(family->has_reported || family->fatal_signal)) return;
  int signal = family->fatal_signal ?: SIGABRT;
  if (family->has_reported && !options.abort_on_error) SYS(exit_group, options.exitcode ?: 1);
  if (!family->has_reported && !process.fuzzed)
    message_warn("a child of the server was ended by a signal, so the server is too");
  SYS(prctl, PR_SET_DUMPABLE, 0); /* the child's core is the one to keep */
  set_action(signal, &(struct kernel_action){0}, NULL);
  change_signal_mask(SIG_UNBLOCK, signal_bit(signal));
  SYS(kill, SYS(getpid, 0), signal);
}

unsigned family_begin_looking(bool has_worked) {
  return takes_part() ? __atomic_add_fetch(&family->activity, has_worked, __ATOMIC_SEQ_CST) : 0;
}

void family_note_working(void) {
  if (takes_part()) __atomic_store_n(&self->idle_at, WORKING, __ATOMIC_SEQ_CST);
}

void family_nap(int milliseconds) {
  SYS(poll, NULL, 0, milliseconds);
  family_check_dismissal();
}

bool family_spawned_child_works(void) {
  if (!awaits_spawned) return false;
  /* Such a child cannot be told from a member that waits. */
  if (takes_part()) FOR_EACH_MEMBER(member) if (member > self && !member->ended) return false;
  if (has_live_children())
    family_nap(1);
  else
    awaits_spawned = false; /* but the waits need one more look */
  return true;
}

enum family_state family_look(unsigned activity, bool awaits_timeout) {
  if (family_spawned_child_works()) return FAMILY_WORKS;
  if (!takes_part()) return awaits_timeout ? FAMILY_AWAITS_TIMEOUT : FAMILY_IS_DONE;
  family_check_dismissal();
  self->awaits_timeout = awaits_timeout;
  __atomic_store_n(&self->idle_at, activity, __ATOMIC_SEQ_CST);
  family_review();
  if (!is_child) family_pass_on_failure();
  FOR_EACH_MEMBER(member) {
    if (member->ended) continue;
    if (__atomic_load_n(&member->idle_at, __ATOMIC_SEQ_CST) != activity) {
      give_turn(member);
      return FAMILY_WORKS;
    }
    awaits_timeout |= member->awaits_timeout;
  }
  if (__atomic_load_n(&family->activity, __ATOMIC_SEQ_CST) != activity) return FAMILY_WORKS;
  return awaits_timeout ? FAMILY_AWAITS_TIMEOUT : FAMILY_IS_DONE;
}

void family_note_child_listens(void) { family->child_listens = true; }
bool family_child_listens(void) { return family->child_listens; }
