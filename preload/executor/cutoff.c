#include "executor/cutoff.h"

#include "arch/x86_64/context.h"
#include "base/watchdog.h"
#include "common/options.h"
#include "coverage/map.h"
#include "executor/ration.h"
#include "executor/reset.h"
#include "executor/syscalls/layer.h"

static bool enabled;

static void set_timer(uint64_t when) {
  shared->cutoff.is_armed = when;
  watchdog_set_at(shared->cutoff.timer, when);
}

/* A wait that the signal has ended would mislead the program, so that run cannot go on. Nor are
 * later ones put at that risk. */
static void on_timer(ucontext_t *context) {
  struct cutoff_state *state = &shared->cutoff;
  if (!state->is_armed || this_run.failed || shared->failed || traits.may_have_filter) return;
  state->program_waits = context_syscall_was_cut_short(context);
  if (!state->program_waits && ration_lets_pass()) {
    set_timer(ration_next_gate());
    return;
  }
  state->was_cut = true;
  if (!this_run.by_reset) SYS(exit_group, 0);
  reset_cut_run();
}

void cutoff_prepare(void) {
  enabled = options.slow_runs == SLOW_RUNS_RATION && shared->shared_input && !layers_in_use() &&
            !traits.may_have_filter && ration_prepare();
  if (enabled) watchdog_set_handler(TIMER_FOR_CUTOFF, on_timer);
}

void cutoff_begin_run(enum executor executor, bool is_first) {
  if (enabled) ration_begin_run(executor, is_first);
}

void cutoff_begin_runner(void) {
  if (enabled)
    shared->cutoff.timer = watchdog_create(TIMER_FOR_CUTOFF, CLOCK_MONOTONIC, SYS(gettid, 0));
}

void cutoff_start_timer(void) {
  struct cutoff_state *state = &shared->cutoff;
  uint64_t when = enabled && !state->program_waits ? ration_next_gate() : 0;
  if (UNLIKELY(when) && !traits.may_have_filter) set_timer(when);
}

void cutoff_stop_timer(void) {
  if (shared->cutoff.is_armed && !traits.may_have_filter) set_timer(0);
  shared->cutoff.is_armed = false;
}

/* What a run had counted when it was cut depends on the moment, and would pass for new coverage. */
bool cutoff_end_run(void) {
  if (!enabled) return false;
  bool was_cut = shared->cutoff.was_cut;
  shared->cutoff.was_cut = shared->cutoff.is_armed = false;
  ration_end_run(was_cut);
  if (was_cut) {
    coverage_clear();
    coverage_prime();
  }
  return was_cut;
}
