/* The policy's constants are tuned by measurement, so these tests leave wide margins. */
#include "unit.h"

#include "base/process.h"
#include "common/options.h"
#include "executor/policy.h"

enum { RUNS = 20000 };

/* In place of the rest of the server. */
struct shared_state *shared;

static void start(unsigned executor) {
  static struct shared_state own;
  own = (struct shared_state){0};
  shared = &own;
  options.executor = executor;
}

/* Returns how many of the runs were tried by reset. One in `period` costs its runner, if any. */
static int simulate(int period, unsigned long traps) {
  int tried = 0;
  for (int run = 1; run <= RUNS; run++) {
    if (policy_executor() != BY_RESET) {
      policy_note_fork();
      continue;
    }
    tried++;
    if (period && run % period == 0)
      policy_note_lost_runner(&(struct cause){"socket", "socket from prog"});
    else
      policy_note_reset(traps);
  }
  return tried;
}

static void a_chosen_executor_is_kept(void) {
  start(EXECUTOR_FORK);
  CU_ASSERT(!policy_may_reset() && simulate(0, 0) == 0);
  start(EXECUTOR_RESET);
  CU_ASSERT(policy_may_reset() && simulate(1, 0) == RUNS);
}

static void a_persistent_loop_is_used(void) {
  start(EXECUTOR_AUTO);
  traits.unit_flags |= RETTOKEN_UNIT_LOOP;
  CU_ASSERT(policy_executor() == BY_LOOP);
}

static void rare_lost_runners_are_borne(void) {
  start(EXECUTOR_AUTO);
  CU_ASSERT(simulate(200, 1) == RUNS && !shared->fallback[0]);
}

static void constant_losses_mean_forks_until_they_end(void) {
  start(EXECUTOR_AUTO);
  CU_ASSERT(simulate(1, 0) < RUNS / 10 && strstr(shared->fallback, "socket"));
  for (int i = 0; i < 20; i++) simulate(0, 0);
  CU_ASSERT(simulate(0, 0) == RUNS && !shared->fallback[0]);
}

static void many_traps_mean_forks(void) {
  start(EXECUTOR_AUTO);
  CU_ASSERT(simulate(0, 100000) < RUNS / 10 && shared->fallback[0]);
}

static void a_ban_is_final(void) {
  start(EXECUTOR_RESET);
  policy_forbid_reset("a reason");
  CU_ASSERT(simulate(0, 0) == 0);
  CU_ASSERT_STRING_EQUAL(shared->fallback, "a reason");
}

static void audits_are_rare(void) {
  start(EXECUTOR_AUTO);
  int audits = 0;
  for (int run = 0; run < RUNS; run++, shared->counts.by[BY_RESET]++) {
    if (!policy_wants_audit(run % 2 ? 1000 : 2000)) continue;
    audits++;
    policy_note_audit(false);
  }
  CU_ASSERT(audits > 0 && audits < RUNS / 100);
}

static void only_lasting_mismatches_end_resets(void) {
  start(EXECUTOR_AUTO);
  policy_note_audit(true);
  policy_note_audit(false);
  CU_ASSERT(policy_executor() == BY_RESET);
  for (int i = 0; i < 100; i++) policy_note_audit(true);
  CU_ASSERT(simulate(0, 0) == 0);
}

static void a_runner_wears_out_only_by_growing(void) {
  struct dirty_growth growth = {0};
  bool worn = false;
  for (int run = 0; run < RUNS; run++) worn |= policy_wants_new_runner(&growth, 50);
  CU_ASSERT(!worn);
  for (int run = 0; run < RUNS; run++) worn |= policy_wants_new_runner(&growth, 5000);
  CU_ASSERT(worn);
}

const CU_TestInfo policy_tests[] = {
    TEST(a_chosen_executor_is_kept),
    TEST(a_persistent_loop_is_used),
    TEST(rare_lost_runners_are_borne),
    TEST(constant_losses_mean_forks_until_they_end),
    TEST(many_traps_mean_forks),
    TEST(a_ban_is_final),
    TEST(audits_are_rare),
    TEST(only_lasting_mismatches_end_resets),
    TEST(a_runner_wears_out_only_by_growing),
    CU_TEST_INFO_NULL,
};
