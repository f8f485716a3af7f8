/* Resource limits. Only a privileged process can raise a hard limit again, so a lower one is merely
 * noted: the soft limit is what the kernel enforces. */
#include "base/window.h"
#include "executor/memory/pages.h"
#include "executor/syscalls/rules/usage.h"
#include "executor/syscalls/run.h"

#include <errno.h>

static unsigned changed; /* a bit for each resource */
static struct rlimit first[RLIM_NLIMITS], believed[RLIM_NLIMITS];

static bool set_changed(const struct rlimit *limits) {
  bool done = true;
  for (unsigned set = changed; set; set &= set - 1)
    done &= SYS(prlimit64, 0, __builtin_ctz(set), &limits[__builtin_ctz(set)], NULL) == 0;
  return done;
}

/* Under a higher limit the stack may have grown past the snapshot's, and it does not shrink. */
static bool stack_has_grown(void) {
  uintptr_t below = pages_mapping_at(window.stack.start)->range.start - PAGE_BYTES;
  unsigned char is_resident;
  return !pages_mapping_at(below) && SYS(mincore, below, PAGE_BYTES, &is_resident) == 0;
}

static bool undo_limits(void) {
  return set_changed(first) && !((changed >> RLIMIT_STACK & 1) && stack_has_grown());
}
static void enforce_hard_limits(void) { set_changed(believed); }
static const struct undo undo = {.undo = undo_limits, .on_retiring = enforce_hard_limits};

static long query(struct call *call) { return call->argument[2] ? CALL_REFUSED : call_make(call); }

static long lower(unsigned resource, struct rlimit wanted) {
  if (!(changed >> resource & 1)) {
    SYS(prlimit64, 0, resource, NULL, &first[resource]);
    believed[resource] = first[resource];
    changed |= 1U << resource;
    run_note_change(&undo);
  }
  if (wanted.rlim_max > believed[resource].rlim_max) return CALL_REFUSED;
  if (wanted.rlim_cur > wanted.rlim_max) return -EINVAL;
  struct rlimit soft_only = {wanted.rlim_cur, first[resource].rlim_max};
  long result = SYS(prlimit64, 0, resource, &soft_only, NULL);
  if (result == 0) believed[resource] = wanted;
  return result;
}

/* The kernel counts the time of the runner's earlier runs as well. */
static rlim_t with_earlier_runs(rlim_t seconds) {
  const struct rusage *earlier = &earlier_usage->process;
  rlim_t sum = seconds + earlier->ru_utime.tv_sec + earlier->ru_stime.tv_sec;
  return sum < seconds ? RLIM_INFINITY : sum;
}

static bool is_about_runner(const struct call *call) {
  return ((int)call->argument[0] ?: SYS(getpid, 0)) == run.process_id;
}

static long exchange_in_run(struct call *call) {
  unsigned resource = call->argument[1];
  long given = call->argument[2];
  struct rlimit wanted, *old = (struct rlimit *)call->argument[3];
  if (resource >= RLIM_NLIMITS || !is_about_runner(call)) return query(call);
  if (given && !call_read(&wanted, given, sizeof wanted)) return -EFAULT;
  long result = call_make_with(call, 2, 0);
  if (result == 0 && old && (changed >> resource & 1)) *old = believed[resource];
  if (result != 0 || !given) return result;
  return resource == RLIMIT_CPU ? CALL_REFUSED : lower(resource, wanted);
}

static long exchange_when_retired(struct call *call) {
  struct rlimit wanted, current;
  if (call->argument[1] != RLIMIT_CPU || !call->argument[2] || !is_about_runner(call) ||
      !call_read(&wanted, call->argument[2], sizeof wanted))
    return call_make(call);
  SYS(prlimit64, 0, RLIMIT_CPU, NULL, &current);
  wanted.rlim_max = lesser(with_earlier_runs(wanted.rlim_max), current.rlim_max);
  wanted.rlim_cur = lesser(with_earlier_runs(wanted.rlim_cur), wanted.rlim_max);
  return call_make_with(call, 2, (long)&wanted);
}
const struct rule rule_limit = {
    .in_start_up = query, .in_run = exchange_in_run, .when_retired = exchange_when_retired};

/* getrlimit and setrlimit are older forms of prlimit64, for the calling process. */
static long in_newer_form(const struct call *call, long (*exchange)(struct call *)) {
  if (!call->argument[1]) return -EFAULT;
  struct call newer = {.number = SYS_prlimit64, .argument = {0, call->argument[0]}};
  newer.argument[call->number == SYS_setrlimit ? 2 : 3] = call->argument[1];
  return exchange(&newer);
}

static long own_in_start_up(struct call *call) { return in_newer_form(call, query); }
static long own_in_run(struct call *call) { return in_newer_form(call, exchange_in_run); }
static long own_when_retired(struct call *call) {
  return in_newer_form(call, exchange_when_retired);
}
const struct rule rule_own_limit = {
    .in_start_up = own_in_start_up, .in_run = own_in_run, .when_retired = own_when_retired};
