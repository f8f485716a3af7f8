/* Signal actions, masks and stacks. The kernel never sees SIGSYS among them; watch.h says why. The
 * mask and pending signals are left to the reset, since a handler changes them without a call. */
#include "executor/syscalls/run.h"
#include "executor/syscalls/watch.h"

/* The signal by which libc cancels a thread. */
enum { SIGCANCEL = 32 };

static uint64_t changed_actions;
static struct kernel_action first_actions[LAST_SIGNAL + 1]; /* as the run found those */

static uint64_t without_sigsys(uint64_t mask) { return mask & ~signal_bit(SIGSYS); }

static bool is_valid(const struct call *call) {
  int number = (int)call->argument[0];
  return number >= 1 && number <= LAST_SIGNAL && number != SIGKILL && number != SIGSTOP &&
         call->argument[3] == sizeof(uint64_t);
}

static long exchange_action(struct call *call) {
  int number = (int)call->argument[0];
  long given = call->argument[1];
  struct kernel_action wanted, *old = (struct kernel_action *)call->argument[2];
  if (!is_valid(call) || (given && !call_read(&wanted, given, sizeof wanted)))
    return call_make(call);
  if (number == SIGSYS) {
    long result = set_action(SIGSYS, NULL, old);
    if (result == 0 && old) *old = sigsys.action;
    if (given) sigsys.action = wanted;
    return result;
  }
  bool was_blocking = sigsys.blocked_by & signal_bit(number);
  if (given) {
    sigsys.blocked_by &= ~signal_bit(number);
    if (wanted.mask & signal_bit(SIGSYS)) sigsys.blocked_by |= signal_bit(number);
    wanted.mask = without_sigsys(wanted.mask);
    /* A newer libc cancels a blocked call only in its own code, or once the call has failed. */
    if (number == SIGCANCEL) wanted.flags &= ~(unsigned long)SA_RESTART;
  }
  long result = set_action(number, given ? &wanted : NULL, old);
  if (result == 0 && old && was_blocking) old->mask |= signal_bit(SIGSYS);
  return result;
}

static bool undo_actions(void) {
  for (uint64_t set = changed_actions; set; set &= set - 1) {
    int number = __builtin_ctzl(set) + 1;
    set_action(number, &first_actions[number], NULL);
  }
  return true;
}

static long exchange_action_in_run(struct call *call) {
  static const struct undo undo = {.undo = undo_actions};
  int number = (int)call->argument[0];
  if (is_valid(call) && call->argument[1] && number != SIGSYS &&
      !(__atomic_fetch_or(&changed_actions, signal_bit(number), __ATOMIC_RELAXED) &
        signal_bit(number))) {
    set_action(number, NULL, &first_actions[number]);
    run_note_change(&undo);
  }
  return exchange_action(call);
}
const struct rule rule_signal_action = {.in_start_up = exchange_action,
                                        .in_run = exchange_action_in_run,
                                        .when_retired = exchange_action};

static long exchange_mask(struct call *call) {
  int how = (int)call->argument[0];
  long given = call->argument[1];
  uint64_t wanted = 0, *old = (uint64_t *)call->argument[2];
  if (given && !call_read(&wanted, given, sizeof wanted)) return call_make(call);
  bool was_blocked = sigsys_is_blocked, is_named = wanted & signal_bit(SIGSYS);
  wanted = without_sigsys(wanted);
  long result = call_make_with(call, 1, given ? (long)&wanted : 0);
  if (result != 0) return result;
  if (old && was_blocked) *old |= signal_bit(SIGSYS);
  if (given && (is_named || how == SIG_SETMASK)) sigsys_is_blocked = is_named && how != SIG_UNBLOCK;
  return 0;
}
const struct rule rule_signal_mask = {
    .in_start_up = exchange_mask, .in_run = exchange_mask, .when_retired = exchange_mask};

/* These calls block signals while they wait, and a handler that runs then inherits that mask. */
static long wait_with_mask(struct call *call) {
  int index = call->number == SYS_rt_sigsuspend ? 0
              : call->number == SYS_ppoll       ? 3
              : call->number == SYS_pselect6    ? 5
                                                : 4;
  /* pselect6 takes a pointer to such a pair, for want of registers. */
  struct {
    long mask, size;
  } pair = {call->argument[index], 0};
  bool indirect = call->number == SYS_pselect6;
  uint64_t mask;
  if ((indirect && pair.mask && !call_read(&pair, pair.mask, sizeof pair)) || !pair.mask ||
      !call_read(&mask, pair.mask, sizeof mask))
    return call_make(call);
  mask = without_sigsys(mask);
  pair.mask = (long)&mask;
  return call_make_with(call, index, indirect ? (long)&pair : pair.mask);
}
const struct rule rule_wait_with_mask = {.in_run = wait_with_mask, .when_retired = wait_with_mask};

const struct rule rule_signal_return = {.in_start_up = syscall_return_from_signal,
                                        .in_run = syscall_return_from_signal,
                                        .when_retired = syscall_return_from_signal};

static long exchange_stack(struct call *call) {
  long result = call_make(call);
  if (call->argument[0] && result == 0) watch_follow_signal_stack();
  return result;
}

static stack_t first_stack; /* the main thread's */
static bool knows_first_stack;

static bool undo_stack(void) {
  first_stack.ss_flags &= ~SS_ONSTACK;
  bool done = SYS(sigaltstack, &first_stack, NULL) == 0;
  watch_follow_signal_stack();
  return done;
}

/* Another thread's stack ends with it, but the action for SIGSYS must suit that stack too. */
static long exchange_stack_in_run(struct call *call) {
  static const struct undo undo = {.undo = undo_stack};
  if (call->argument[0] && !knows_first_stack && SYS(gettid, 0) == run.process_id) {
    knows_first_stack = SYS(sigaltstack, NULL, &first_stack) == 0;
    run_note_change(&undo);
  }
  return exchange_stack(call);
}
const struct rule rule_signal_stack = {
    .in_start_up = exchange_stack, .in_run = exchange_stack_in_run, .when_retired = exchange_stack};

static long send_signal(struct call *call) {
  run.may_get_signal = true;
  if ((int)call->argument[0] != run.process_id) run.has_effects = true;
  /* All is noted, so the handler need not return here. */
  run_calls_unfinished--;
  long result = call_make(call);
  run_calls_unfinished++;
  return result;
}
const struct rule rule_send_signal = {.in_run = send_signal};
