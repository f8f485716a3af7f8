/* Calls that leave nothing to undo, and those that cannot be undone at all. */
#include "executor/syscalls/rule.h"

#include <linux/futex.h>

const struct rule rule_irreversible = {0};

/* Every child of the snapshot would get the same answer. */
const struct rule rule_query = {.in_start_up = call_make, .in_run = call_make};

/* The answer differs from one process or moment to the next, so each run must ask for itself. */
const struct rule rule_query_of_the_moment = {.in_run = call_make};

static long sleep_for_a_while(struct call *call) {
  bool until_a_set_time = call->argument[1];
  return until_a_set_time ? CALL_REFUSED : call_make(call);
}
const struct rule rule_sleep = {.in_start_up = sleep_for_a_while, .in_run = call_make};

/* libc wakes waiters after each one-time initialisation, even with a single thread. */
static long wake_only(struct call *call) {
  return (int)call->argument[1] == FUTEX_WAKE_PRIVATE ? call_make(call) : CALL_REFUSED;
}
const struct rule rule_futex = {.in_start_up = wake_only, .in_run = call_make};
