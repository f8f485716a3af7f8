#include "executor/runner.h"

#include "base/engine.h"
#include "campaign/suspects.h"
#include "coverage/map.h"
#include "executor/policy.h"
#include "executor/stats.h"
#include "executor/syscalls/layer.h"
#include "server/input.h"
#include "server/verdict.h"
#include "switching/sampling.h"
#include "switching/variants.h"

#include <sys/wait.h>

void runner_finish_run(enum run_state next) {
  uint32_t running = RUN_ACTIVE;
  if (!__atomic_compare_exchange_n(&shared->run_state, &running, next, false, __ATOMIC_SEQ_CST,
                                   __ATOMIC_SEQ_CST))
    SYS(exit_group, 0);
}

void runner_answer(enum executor executor, int status) {
  shared->counts.executions++;
  shared->counts.by[executor]++;
  sampling_end_run(executor);
  suspects_end_run();
  layers_after_run();
  stats_write();
  engine->send_status(verdict_take(status));
}

void runner_take_request(enum executor executor, bool deliver_input) {
  if (shared->clock_was_read || variants_switch_is_due() || policy_executor() != executor)
    SYS(exit_group, 0);
  enum run_request request = engine->await_request();
  if (request == REQUEST_NONE) SYS(exit_group, 0);
  int proxy = __atomic_load_n(&shared->proxy, __ATOMIC_SEQ_CST);
  if (request == REQUEST_RUN_AFTER_KILL || !proxy) {
    shared->run_state = RUN_REQUESTED;
    SYS(exit_group, 0);
  }
  __atomic_store_n(&shared->run_state, RUN_ACTIVE, __ATOMIC_SEQ_CST);
  engine->send_pid(proxy);
  if (deliver_input) input_deliver(false);
  layers_before_run();
  if (executor == BY_RESET) coverage_prime();
  sampling_begin_run();
}
