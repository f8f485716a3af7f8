/* openat2, which differs from the other calls that open a file in that its flags lie in memory. */
#include "executor/syscalls/rules/descriptors.h"
#include "executor/syscalls/run.h"

#include <fcntl.h>
#include <linux/openat2.h>

static long open_in_run(struct call *call) {
  long fd = run_note_opened(call_make(call));
  if (fd >= 0 &&
      (((const struct open_how *)call->argument[2])->flags & (O_ACCMODE | O_CREAT | O_TRUNC)))
    run.has_effects = true;
  return fd;
}
const struct rule rule_open_how = {.in_run = open_in_run};
