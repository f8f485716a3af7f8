#include "executor/reset.h"

#include "arch/x86_64/ticks.h"
#include "base/process.h"
#include "coverage/map.h"
#include "executor/cutoff.h"
#include "executor/memory/pages.h"
#include "executor/memory/thread_id.h"
#include "executor/policy.h"
#include "executor/runner.h"
#include "executor/shortcuts/copies.h"
#include "executor/shortcuts/shortcuts.h"
#include "executor/shortcuts/streams.h"
#include "executor/syscalls/layer.h"
#include "executor/syscalls/rules/usage.h"
#include "executor/syscalls/run.h"
#include "executor/syscalls/watch.h"
#include "report/report.h"
#include "rettoken-abi.h"
#include "server/descriptors.h"
#include "server/shared.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

enum { STACK_BYTES = 64 << 10 };
/* Within these limits a reset, or the end of the runner, takes about a millisecond at most. */
enum { QUICK_TICKS = 2000000, FEW_PAGES = 4096 };

/* What a runner keeps from one run to the next. It is shared memory, which a reset leaves alone. */
static struct runner {
  int process_id, status;
  bool has_had_threads;
  uint64_t began; /* when the current run did, in ticks */
  struct earlier_usage usage;
  struct dirty_growth growth;
  char stack[STACK_BYTES] __attribute__((aligned(16))); /* for the time between runs */
} * runner;

/* What the server notes at the snapshot, for all its runners. */
static void **resume;    /* where each run begins */
static int pagemap_slot; /* the descriptor's number that each runner uses for its pagemap */
static uint64_t signal_mask;
static uint64_t one_shot_signals; /* with SA_RESETHAND: a delivery changes the action, unseen */
static struct kernel_action actions[LAST_SIGNAL + 1];

static void finish(int status) __attribute__((noreturn));

static long take_call(struct call *call) {
  run_calls_unfinished++;
  long result = shortcuts_take_call(call);
  run_calls_unfinished--;
  if (result == CALL_REFUSED && LIKELY(!run.is_cut)) {
    result = run_take_call(call);
    if (UNLIKELY(result == CALL_ENDS_RUN)) finish(W_EXITCODE((int)call->argument[0] & 0xff, 0));
    copies_mend_times(call, result);
  }
  if (UNLIKELY(run.is_cut)) reset_cut_run();
  return result;
}

static void end_by_signal(int number) {
  struct rlimit core;
  bool dumps_core = SYS(getrlimit, RLIMIT_CORE, &core) != 0 || core.rlim_cur;
  if (!dumps_core && !run.retired && !run.has_had_threads && !run_calls_unfinished)
    finish(W_EXITCODE(0, number));
}

void reset_cut_run(void) {
  if (run.retired || run.has_had_threads) SYS(exit_group, 0);
  run.is_cut = true;
  if (!run_calls_unfinished) finish(0);
}

static void survey_signals(void) {
  signal_mask = change_signal_mask(SIG_BLOCK, 0) & ~signal_bit(SIGSYS);
  for (int number = 1; number <= LAST_SIGNAL; number++) {
    struct kernel_action action = {0};
    set_action(number, NULL, &action);
    action.mask &= ~signal_bit(SIGSYS);
    actions[number] = action;
    if (number != SIGSYS && (action.flags & SA_RESETHAND)) one_shot_signals |= signal_bit(number);
  }
}

const char *reset_prepare(void **resume_at) {
  resume = resume_at;
  runner = sys_map(sizeof *runner, true);
  pagemap_slot = descriptors_make_own(SYS(open, "/dev/null", O_RDONLY));
  if (!runner || pagemap_slot < 0 || !descriptors_keep_spares() || !shortcuts_prepare())
    return "no memory or descriptors for the snapshot";
  earlier_usage = &runner->usage;
  report_add_preparation(streams_close); /* the report may end the runner */
  survey_signals();
  watch_prepare(layers_above(take_call));
  return pages_snapshot();
}

static void begin_run(bool files_may_have_changed) {
  shortcuts_begin_run(files_may_have_changed);
  thread_id_update_copies(runner->process_id);
  this_run.by_reset = true;
  this_run.end_by_signal = end_by_signal;
  run.process_id = runner->process_id;
  runner->began = ticks_now();
  cutoff_start_timer();
}

void reset_begin(void) {
  runner->process_id = (int)SYS(getpid, 0);
  runner->has_had_threads = false;
  runner->usage = (struct earlier_usage){0};
  runner->growth = (struct dirty_growth){0};
  long pagemap = maps_open_pagemap();
  bool ready = SYS(dup3, pagemap, pagemap_slot, O_CLOEXEC) >= 0;
  SYS(close, pagemap);
  pages_begin(pagemap_slot);
  /* Dirty pages are sought only after a page fault, and a huge page would hide 511 of those. */
  SYS(prctl, PR_SET_THP_DISABLE, 1);
  if (ready && watch_start()) {
    begin_run(true);
    return;
  }
  policy_forbid_reset(ready ? "this kernel cannot trap system calls; that takes Linux 5.11"
                            : "cannot read /proc/self/pagemap");
  run_retire_for("unavailable");
  layers_watch_run();
}

static bool has_crashed(void) { return WIFSIGNALED(runner->status); }

/* Puts the signal mask back. Pending signals are dropped first, as they would be by an exit. */
static void restore_signals(uint64_t last_mask) {
  static const struct timespec no_time;
  uint64_t changed = one_shot_signals | (has_crashed() ? signal_bit(SIGABRT) : 0);
  for (uint64_t set = changed; set; set &= set - 1)
    set_action(__builtin_ctzl(set) + 1, &actions[__builtin_ctzl(set) + 1], NULL);
  if (LIKELY(!last_mask && !signal_mask)) return;
  while (SYS(rt_sigtimedwait, &last_mask, NULL, &no_time, sizeof last_mask) > 0) continue;
  change_signal_mask(SIG_SETMASK, signal_mask);
}

/* Returns whether any thread has taken a page fault since the last call. */
static bool measure_usage(void) {
  struct earlier_usage *usage = &runner->usage;
  long faults = usage->process.ru_minflt + usage->process.ru_majflt;
  SYS(getrusage, RUSAGE_SELF, &usage->process);
  runner->has_had_threads |= run.has_had_threads;
  if (runner->has_had_threads)
    SYS(getrusage, RUSAGE_THREAD, &usage->main_thread);
  else
    usage->main_thread = usage->process;
  return faults != usage->process.ru_minflt + usage->process.ru_majflt || !faults;
}

/* An audit runs the input again, so the run must have left nothing that the second could see. */
static bool can_be_audited(void) {
  return !has_crashed() && !run.is_cut && !run.has_effects && !traits.has_shared_memory &&
         !(traits.unit_flags & RETTOKEN_UNIT_INPUT);
}

static void end_runner(void) { SYS(exit_group, 0); }

static long answer_and_reset(void *last_mask) {
  /* No rule would close a file that the runtime has open, as the heap of mode uninit has. */
  bool undone = run_undo() && (!(process.fills || run.is_cut) || descriptors_close_new());
  /* A report may have closed stdin, to have a descriptor to spare. */
  if (has_crashed()) undone = undone && descriptors_restore(descriptors_bit(0));
  uint64_t ticks = ticks_now() - runner->began;
  if (can_be_audited() && policy_wants_audit(ticks)) {
    shared->audited = (struct outcome){runner->status, coverage_hash()};
    runner_finish_run(RUN_TO_AUDIT);
    end_runner();
  }
  policy_note_reset(watch_traps());
  runner_finish_run(RUN_NONE);
  runner_answer(BY_RESET, runner->status,
                undone && ticks < QUICK_TICKS && pages_listed() < FEW_PAGES);
  if (!undone) end_runner();

  restore_signals((uint64_t)last_mask);
  watch_patch_sites();
  bool had_effects = run.has_effects;
  long restored = pages_restore(measure_usage(), run.is_cut);
  if (restored < 0 || policy_wants_new_runner(&runner->growth, restored)) end_runner();

  runner_take_request(BY_RESET, had_effects);
  begin_run(had_effects);
  __builtin_longjmp(resume, 1);
}

static void finish(int status) {
  cutoff_stop_timer();
  /* None of the program's handlers may run from here on. */
  uint64_t held = run.may_get_signal ? UINT64_MAX : 0;
  uint64_t mask = change_signal_mask(SIG_BLOCK, held) | held;
  runner->status = status;
  sys_call_on_stack((void *)mask, answer_and_reset, (uintptr_t)runner->stack + STACK_BYTES);
  __builtin_unreachable();
}

void reset_end_run(int exit_code) {
  struct call call = {.number = SYS_exit_group, .argument = {exit_code}};
  take_call(&call);
  __builtin_unreachable();
}
