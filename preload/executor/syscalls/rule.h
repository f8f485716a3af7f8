/* What the executor does with each system call of the program's. table.def gives every call its
 * rule, and the files in rules/ define the rules.
 *
 * Calls are watched at two times. In the start-up, the snapshot is put off for as long as each call
 * leaves only what a forked child would inherit. In a runner's run, each call must be harmless or
 * be undone at the run's end, or else the runner retires (run.h). */
#ifndef RETTOKEN_EXECUTOR_SYSCALLS_RULE_H
#define RETTOKEN_EXECUTOR_SYSCALLS_RULE_H

#include "arch/x86_64/syscall_entry.h"

#include <limits.h>

/* What a rule may return in place of a result, when it has not made the call. */
#define CALL_REFUSED LONG_MIN        /* the snapshot is taken here, or the runner retires */
#define CALL_ENDS_RUN (LONG_MIN + 1) /* the program exits, with the status in argument 0 */

/* Each function makes the call, or stands in for it, and returns its result. A missing one refuses
 * every call. */
struct rule {
  long (*in_start_up)(struct call *call);
  long (*in_run)(struct call *call);
  long (*when_retired)(struct call *call); /* but if this is missing, the call is simply made */
};

#define SYSCALL(name, kind) extern const struct rule rule_##kind;
#include "executor/syscalls/table.def"
#undef SYSCALL

const struct rule *rule_of(long number);

/* NULL if the call is not in the table. */
const char *call_name(long number);

/* Makes the call as it stands. */
long call_make(struct call *call);
/* Makes it with another value for one argument. */
long call_make_with(const struct call *call, int index, long value);

/* Copies what an argument points to. False if that cannot be read, which the kernel would answer
 * with EFAULT. */
bool call_read(void *copy, long pointer, size_t size);

#endif
