#include "executor/runner.h"

#include "base/engine.h"
#include "campaign/suspects.h"
#include "coverage/map.h"
#include "executor/cutoff.h"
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

static bool server_must_take_over(enum executor executor) {
  return shared->clock_was_read || variants_switch_is_due() || policy_executor() != executor;
}

static int current_proxy(void) {
  return __atomic_load_n(&shared->proxies[shared->turn], __ATOMIC_SEQ_CST);
}

/* The proxies take turns, because the fuzzer may yet kill the last run's, for a timeout. */
static int choose_next_proxy(void) {
  if (!shared->conversation.keeps_pid)
    __atomic_store_n(&shared->turn, !shared->turn, __ATOMIC_SEQ_CST);
  return current_proxy();
}

void runner_answer(enum executor executor, int status, bool ready_soon) {
  shared->counts.executions++;
  shared->counts.by[executor]++;
  sampling_end_run(executor);
  suspects_end_run();
  layers_after_run();
  status = verdict_take(status);
  stats_end_run(status, cutoff_end_run());
  int next_pid = ready_soon && !server_must_take_over(executor) ? choose_next_proxy() : 0;
  engine->send_status(&shared->conversation, status, next_pid);
}

void runner_take_request(enum executor executor, bool deliver_input) {
  struct conversation *conversation = &shared->conversation;
  if (server_must_take_over(executor)) SYS(exit_group, 0);
  enum run_request request = engine->await_request(conversation);
  if (request == REQUEST_NONE) SYS(exit_group, 0);
  int proxy = current_proxy();
  if (request == REQUEST_RUN_AFTER_KILL || !proxy) {
    shared->run_state = RUN_REQUESTED;
    SYS(exit_group, 0);
  }
  __atomic_store_n(&shared->run_state, RUN_ACTIVE, __ATOMIC_SEQ_CST);
  /* Had the proxy died just before that store, the server would not have killed this run. */
  if (conversation->knows_pid && !current_proxy()) {
    runner_finish_run(RUN_REQUESTED);
    SYS(exit_group, 0);
  }
  engine->send_pid(conversation, proxy);
  stats_begin_run();
  if (deliver_input) input_deliver(false);
  layers_before_run();
  if (executor == BY_RESET) coverage_prime();
  if (executor == BY_LOOP) verdict_ignored_errors = 0;
  sampling_begin_run();
  cutoff_begin_run(executor, false);
}
