/* Locks that keep pages in memory. A forked child has none, so a run's are released at its end. */
#include "executor/syscalls/run.h"

static bool unlock_all(void) { return SYS(munlockall, 0) == 0; }

static long lock_pages(struct call *call) {
  static const struct undo undo = {.undo = unlock_all};
  run_note_change(&undo);
  return call_make(call);
}
const struct rule rule_lock_pages = {.in_run = lock_pages};
