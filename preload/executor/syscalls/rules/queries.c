/* Calls that leave nothing to undo, and those that cannot be undone at all. */
#include "executor/syscalls/rule.h"

#include <linux/futex.h>
#include <linux/membarrier.h>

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

/* A process that has registered for a kind of barrier stays registered, and so do its children. */
static long issue_barrier(struct call *call) {
  const int barriers = MEMBARRIER_CMD_GLOBAL | MEMBARRIER_CMD_GLOBAL_EXPEDITED |
                       MEMBARRIER_CMD_PRIVATE_EXPEDITED |
                       MEMBARRIER_CMD_PRIVATE_EXPEDITED_SYNC_CORE;
  return (int)call->argument[0] & ~barriers ? CALL_REFUSED : call_make(call);
}
const struct rule rule_barrier = {.in_start_up = call_make, .in_run = issue_barrier};

static long ask_personality(struct call *call) {
  return (unsigned)call->argument[0] == UINT_MAX ? call_make(call) : CALL_REFUSED;
}
const struct rule rule_personality = {.in_start_up = ask_personality, .in_run = ask_personality};
