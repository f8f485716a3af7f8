#include "server/reset.h"

#include "base/process.h"
#include "server/board.h"
#include "server/coverage.h"
#include "server/descriptors.h"
#include "server/filter.h"
#include "server/identity.h"
#include "server/pages.h"
#include "server/policy.h"
#include "server/runner.h"
#include "server/undo.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <x86intrin.h>

enum { SIGNALS = 64, STACK_BYTES = 64 << 10 };

static struct runner {
  int thread_id, status;
  long faults;         /* when the run began */
  int64_t cpu_time;    /* likewise, in nanoseconds */
  uint64_t ticks;      /* likewise */
  unsigned long traps; /* in this run */
  struct wear wear;
  uint64_t changed_signals;
  struct kernel_action actions[SIGNALS + 1]; /* as they were at the snapshot */
  char stack[STACK_BYTES] __attribute__((aligned(16)));
} * runner;

static void **resume;
static int pagemap_slot;
static uint64_t one_shot_signals; /* the kernel resets their actions itself */

const char *reset_prepare(void **resume_at) {
  resume = resume_at;
  runner = sys_map(sizeof *runner, true);
  pagemap_slot = descriptors_make_own(SYS(open, "/dev/null", O_RDONLY));
  if (!runner || pagemap_slot < 0 || !files_prepare() || !mappings_prepare())
    return "no memory or descriptors for the snapshot";
  for (int number = 1; number <= SIGNALS; number++) {
    set_action(number, NULL, &runner->actions[number]);
    if (runner->actions[number].flags & SA_RESETHAND) one_shot_signals |= signal_bit(number);
  }
  return pages_snapshot();
}

static void give_up(void) { SYS(exit_group, 0); }

static void start_clocks(void) {
  struct rusage usage;
  SYS(getrusage, RUSAGE_THREAD, &usage);
  runner->faults = usage.ru_minflt + usage.ru_majflt;
  runner->cpu_time = (usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000000000 +
                     (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1000;
}

/* A forked run's CPU time starts from nothing. */
static long read_cpu_clock(const struct call *call) {
  int clock = (int)call->argument[0];
  if (clock != CLOCK_PROCESS_CPUTIME_ID && clock != CLOCK_THREAD_CPUTIME_ID) return CALL_REFUSED;
  long result = call_make(call);
  if (result != 0) return result;
  struct timespec *time = (struct timespec *)call->argument[1];
  int64_t spent = time->tv_sec * 1000000000 + time->tv_nsec - runner->cpu_time;
  spent = spent > 0 ? spent : 0;
  *time = (struct timespec){spent / 1000000000, spent % 1000000000};
  return 0;
}

static long change_action(const struct call *call) {
  int number = (int)call->argument[0];
  if (number == SIGSYS) return CALL_REFUSED;
  if (number >= 1 && number <= SIGNALS && number != SIGKILL && number != SIGSTOP &&
      call->argument[1])
    runner->changed_signals |= signal_bit(number);
  return call_make(call);
}

static long judge(const struct call *call) {
  switch (call->number) {
  case SYS_exit:
  case SYS_exit_group: reset_finish((int)(call->argument[0] & 0xff) << 8);
  case SYS_mmap:
  case SYS_munmap:
  case SYS_mprotect:
  case SYS_madvise:
  case SYS_mremap: return mappings_judge(call);
  case SYS_rt_sigaction: return change_action(call);
  case SYS_clock_gettime: return read_cpu_clock(call);
  default: return call_keeps_identity(call) ? call_make(call) : files_judge(call);
  }
}

static void on_call(int number, siginfo_t *info, void *context) {
  (void)number;
  struct call call = call_in(context);
  runner->traps++;
  long result = info->si_code > 0 ? judge(&call) : CALL_REFUSED;
  if (result == CALL_REFUSED) {
    board->refused_call = call.number;
    give_up();
  }
  call_answer(context, result);
}

static void adopt(void) {
  identity_adopt(runner->thread_id);
  process.resets = true;
  runner->traps = 0;
  runner->ticks = __rdtsc();
}

void reset_begin(void) {
  runner->thread_id = (int)SYS(gettid, 0);
  runner->wear = (struct wear){0};
  runner->changed_signals = 0;
  runner->faults = runner->cpu_time = -1;
  long pagemap = maps_open_pagemap();
  bool ready = SYS(dup3, pagemap, pagemap_slot, O_CLOEXEC) >= 0;
  SYS(close, pagemap);
  pages_begin(pagemap_slot);
  files_begin();
  mappings_begin();
  /* A huge page would make pages writable without a fault. */
  SYS(prctl, PR_SET_THP_DISABLE, 1);
  call_trap_with(on_call, SA_ONSTACK | SA_NODEFER, NULL);
  if (!ready || !filter_install()) {
    policy_forbid_reset(ready ? "this system does not allow seccomp filters"
                              : "cannot read /proc/self/pagemap");
    give_up();
  }
  process.before_report = give_up;
  adopt();
}

static void restore_actions(void) {
  for (uint64_t set = runner->changed_signals | one_shot_signals; set; set &= set - 1) {
    int number = __builtin_ctzl(set) + 1;
    set_action(number, &runner->actions[number], NULL);
  }
  runner->changed_signals = 0;
}

static long finish(void *unused) {
  (void)unused;
  if (!files_undo()) give_up();
  if (policy_wants_audit(__rdtsc() - runner->ticks)) {
    board->audited = (struct outcome){runner->status, coverage_hash()};
    runner_leave_turn(TURN_AUDIT);
    give_up();
  }
  policy_note_reset(runner->traps);
  runner_leave_turn(TURN_NONE);
  files_release_output();
  runner_answer(BY_RESET, runner->status);

  restore_actions();
  long faults = runner->faults;
  start_clocks();
  long restored = mappings_undo() ? pages_restore(runner->faults != faults) : -1;
  if (restored < 0 || policy_worn_out(&runner->wear, restored)) give_up();
  process.before_report = give_up;

  runner_take_request(BY_RESET);
  descriptors_rewind(false);
  adopt();
  __builtin_longjmp(resume, 1);
}

void reset_finish(int status) {
  runner->status = status;
  sys_call_on_stack(NULL, finish, (uintptr_t)runner->stack + sizeof runner->stack);
  __builtin_unreachable();
}
