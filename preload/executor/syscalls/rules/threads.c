/* Threads, child processes and exits. A thread that has ended leaves only memory and mappings,
 * which the reset puts back. A run that leaves a thread running, or starts a process, retires its
 * runner.
 */
#include "executor/syscalls/layer.h"
#include "executor/syscalls/run.h"
#include "executor/syscalls/watch.h"

#include <errno.h>
#include <linux/sched.h>

enum { MOST_ENDED = 256 };

static unsigned running; /* threads, besides the main one */
static unsigned ended_count;
static int ended[MOST_ENDED];

/* The kernel still writes to a thread's descriptor after that thread's last instruction. */
static void await_ended(void) {
  for (unsigned i = 0; i < ended_count; i++)
    while (SYS(tgkill, run.process_id, ended[i], 0) != -ESRCH) SYS(sched_yield, 0);
}

static uint64_t flags_of(const struct call *call) {
  uint64_t flags = call->number == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0;
  if (call->number == SYS_clone) flags = call->argument[0];
  if (call->number == SYS_clone3) call_read(&flags, call->argument[0], sizeof flags);
  return flags;
}

static bool starts_ordinary_thread(const struct call *call) {
  const uint64_t needed = CLONE_THREAD | CLONE_FILES | CLONE_FS | CLONE_SETTLS;
  uint64_t flags = flags_of(call);
  return (flags & needed) == needed && !(flags & CLONE_PIDFD);
}

/* With a size of 0 the call fails either way, but with another error where it is filtered out. */
static bool has_clone3(void) { return SYS(clone3, 0, 0) != -ENOSYS; }

/* The result is not seen here. If the call fails, the thread seems to run for ever, and that only
 * costs the runner. */
static long clone_in_run(struct call *call) {
  if (call->number == SYS_clone3 && !has_clone3()) return -ENOSYS;
  if (!starts_ordinary_thread(call)) return CALL_REFUSED;
  __atomic_add_fetch(&running, 1, __ATOMIC_SEQ_CST);
  run.has_had_threads = true;
  return watch_clone(call, true);
}

/* A process that shares this one's memory is not watched, since it would overwrite our notes. */
static long clone_when_retired(struct call *call) {
  bool shares_notes = (flags_of(call) & (CLONE_VM | CLONE_THREAD)) == CLONE_VM;
  return watch_clone(call, layers_in_use() && !shares_notes);
}
const struct rule rule_clone = {.in_run = clone_in_run, .when_retired = clone_when_retired};

static bool is_main_thread(void) { return SYS(gettid, 0) == run.process_id; }

/* These settings end with their thread, unless it is the main one. */
static long set_for_thread(struct call *call) {
  return is_main_thread() ? CALL_REFUSED : call_make(call);
}
const struct rule rule_of_thread = {.in_run = set_for_thread};

static long exit_process(struct call *call) {
  (void)call;
  if (__atomic_load_n(&running, __ATOMIC_SEQ_CST)) run_retire_for("threads");
  if (run.retired) return CALL_REFUSED;
  await_ended();
  return CALL_ENDS_RUN;
}
const struct rule rule_exit = {.in_run = exit_process};

static long exit_thread(struct call *call) {
  if (is_main_thread()) return exit_process(call);
  unsigned place = __atomic_fetch_add(&ended_count, 1, __ATOMIC_SEQ_CST);
  if (place >= MOST_ENDED || run_calls_unfinished > 1) return CALL_REFUSED;
  ended[place] = (int)SYS(gettid, 0);
  __atomic_sub_fetch(&running, 1, __ATOMIC_SEQ_CST);
  return call_make(call);
}
const struct rule rule_exit_thread = {.in_run = exit_thread};
