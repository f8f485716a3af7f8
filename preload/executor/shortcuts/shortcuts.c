#include "executor/shortcuts/shortcuts.h"

#include "base/process.h"
#include "executor/shortcuts/actions.h"
#include "executor/shortcuts/copies.h"
#include "executor/shortcuts/files.h"
#include "executor/shortcuts/null.h"
#include "executor/shortcuts/streams.h"
#include "executor/syscalls/layer.h"
#include "executor/syscalls/run.h"
#include "server/input.h"

#include <linux/futex.h>
#include <sys/mman.h>

static bool lagging;

bool shortcuts_prepare(void) {
  actions_prepare();
  null_prepare();
  files_prepare();
  return copies_prepare() && streams_prepare();
}

static void catch_up(void) {
  if (!lagging) return;
  lagging = false;
  copies_write_input();
  files_open_really();
  actions_set_really();
}

void shortcuts_begin_run(bool files_may_have_changed) {
  static const struct undo undo = {.on_retiring = catch_up};
  if (files_may_have_changed) {
    copies_forget();
    return;
  }
  /* Layers, and the heap of mode uninit, use descriptors behind the program's back. */
  if (layers_in_use() || process.fills || !input_can_wait()) {
    input_deliver(true);
    return;
  }
  lagging = true;
  run_note_change(&undo);
  files_begin_run();
}

/* Whether a call cannot notice that the kernel lags, nor start anything that could.
 */
static bool ignores_lag(const struct call *call) {
  static const struct rule *const rules[] = {
      &rule_exit,  &rule_query,          &rule_change_mapping, &rule_signal_mask, &rule_read_clock,
      &rule_times, &rule_resource_usage, &rule_signal_stack,   &rule_umask,       &rule_brk};
  switch (call->number) {
  case SYS_getpid:
  case SYS_gettid:
  case SYS_getrandom: return true;
  case SYS_rt_sigaction: return !actions_concern(call);
  case SYS_mmap: return call->argument[3] & MAP_ANONYMOUS;
  case SYS_futex: return (int)call->argument[1] == FUTEX_WAKE_PRIVATE;
  default: break;
  }
  const struct rule *rule = rule_of(call->number);
  for (size_t i = 0; i < COUNT_OF(rules); i++)
    if (rules[i] == rule) return true;
  return false;
}

long shortcuts_take_call(struct call *call) {
  long result = CALL_REFUSED;
  if (lagging)
    result = call->number == SYS_rt_sigaction ? actions_take_call(call) : files_take_call(call);
  if (result == CALL_REFUSED && !run.retired && !run.has_had_threads) result = null_take_call(call);
  if (result == CALL_REFUSED && lagging && !ignores_lag(call)) catch_up();
  if (result == CALL_REFUSED) result = streams_take_call(call);
  if (result == CALL_REFUSED && streams_are_open() && !ignores_lag(call)) streams_close();
  return result;
}
