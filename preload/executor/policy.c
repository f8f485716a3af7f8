#include "executor/policy.h"

#include "base/process.h"
#include "common/options.h"
#include "common/text.h"
#include "rettoken-abi.h"

/* Under executor=auto the policy keeps an account of the time that resetting has saved lately,
 * compared with forking. The unit is the cost of one trapped system call. */
enum {
  SAVED_BY_RESET = 64,
  LOST_WITH_RUNNER = SAVED_BY_RESET / 2, /* beyond what a forked run costs */
  MOST_LOST = 3 * SAVED_BY_RESET,
  MOST_CREDIT = 256 * SAVED_BY_RESET,
  MOST_DEBT = 16 * SAVED_BY_RESET,
};

/* When the account is too far in debt, the policy backs off: it forks so many runs, and then tries
 * reset again. Each back-off is twice as long as the last. */
enum { FIRST_BACKOFF = 512, LONGEST_BACKOFF = 1 << 16 };

/* Audits grow rarer as a campaign goes on. The first two numbers count reset runs. */
enum { FIRST_AUDIT = 32, LONGEST_AUDIT_GAP = 1 << 14, MOST_MISMATCHES = 3 };

/* A new runner costs about as much as putting back this many pages, and 16 more for each that it
 * has to fault in. It is replaced when it has wasted four times that. */
enum { RUNNER_COST = 8192, FAULT_COST = 16, PATIENCE = 4 };

static bool has_loop(void) { return traits.unit_flags & RETTOKEN_UNIT_LOOP; }

bool policy_may_reset(void) {
  return options.executor == EXECUTOR_RESET || (options.executor == EXECUTOR_AUTO && !has_loop());
}

enum executor policy_executor(void) {
  if (options.executor == EXECUTOR_AUTO && has_loop()) return BY_LOOP;
  return policy_may_reset() && !shared->policy.never && !shared->policy.forks_left ? BY_RESET
                                                                                   : BY_FORK;
}

static struct text new_reason(void) { return text_on(shared->fallback, sizeof shared->fallback); }

void policy_forbid_reset(const char *reason) {
  struct text text = new_reason();
  text_add(&text, "%s", reason);
  shared->policy.never = true;
}

void policy_note_fork(void) {
  if (shared->policy.forks_left) shared->policy.forks_left--;
}

/* Adds to the account. Returns true if that starts a back-off. */
static bool earn(long amount) {
  struct policy_state *policy = &shared->policy;
  if (options.executor != EXECUTOR_AUTO || policy->never) return false;
  policy->credit += amount;
  if (policy->credit >= MOST_CREDIT) {
    policy->credit = MOST_CREDIT;
    policy->next_backoff = 0;
    shared->fallback[0] = 0;
  }
  if (policy->credit > -MOST_DEBT) return false;
  policy->credit = 0;
  policy->forks_left = policy->next_backoff ?: FIRST_BACKOFF;
  policy->next_backoff = lesser(2 * policy->forks_left, LONGEST_BACKOFF);
  return true;
}

void policy_note_reset(unsigned long traps) {
  if (!earn(SAVED_BY_RESET - (long)lesser(traps, MOST_LOST))) return;
  struct text text = new_reason();
  text_add(&text, "runs make too many system calls outside libc");
}

void policy_note_lost_runner(const struct cause *cause) {
  if (!earn(-LOST_WITH_RUNNER)) return;
  struct text text = new_reason();
  if (cause->detail[0])
    text_add(&text, "most runs make a system call that cannot be undone: %s", cause->detail);
  else
    text_add(&text, "most runs end their process; cause: %s", cause->name);
}

/* An audit runs the input again within the same timeout, so it picks a run that was quick. */
bool policy_wants_audit(uint64_t ticks) {
  struct policy_state *policy = &shared->policy;
  uint64_t usual = policy->usual_ticks;
  policy->usual_ticks = usual - usual / 16 + ticks / 16;
  return options.executor == EXECUTOR_AUTO && ticks <= usual &&
         shared->counts.by[BY_RESET] >= (policy->next_audit ?: FIRST_AUDIT);
}

/* One mismatch may be chance, in a program that looks at the time; the next audit comes soon. */
void policy_note_audit(bool differed) {
  struct policy_state *policy = &shared->policy;
  unsigned long resets = shared->counts.by[BY_RESET];
  policy->mismatches = differed ? policy->mismatches + 1 : 0;
  policy->next_audit = resets + (differed ? FIRST_AUDIT : lesser(4 * resets, LONGEST_AUDIT_GAP));
  if (policy->mismatches == MOST_MISMATCHES)
    policy_forbid_reset("reset runs differ from forked ones in coverage or status");
}

bool policy_wants_new_runner(struct dirty_growth *growth, long pages_restored) {
  if (!growth->fewest || pages_restored < growth->fewest) growth->fewest = pages_restored;
  growth->excess += pages_restored - growth->fewest;
  return growth->excess > PATIENCE * (RUNNER_COST + FAULT_COST * pages_restored);
}
