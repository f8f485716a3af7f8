#include "server/runner.h"

#include "server/coverage.h"
#include "server/input.h"
#include "server/policy.h"
#include "server/protocol.h"
#include "server/sampling.h"
#include "server/stats.h"
#include "server/suspects.h"
#include "server/variants.h"
#include "server/verdict.h"

#include <sys/wait.h>

void runner_leave_turn(enum turn next) {
  uint32_t running = TURN_RUNNING;
  if (!__atomic_compare_exchange_n(&board->turn, &running, next, false, __ATOMIC_SEQ_CST,
                                   __ATOMIC_SEQ_CST))
    SYS(exit_group, 0);
}

void runner_answer(enum executor executor, int status) {
  board->counts.executions++;
  board->counts.by[executor]++;
  sampling_end_run(executor);
  suspects_end_run();
  stats_write();
  protocol_send(verdict_take(status));
}

void runner_take_request(enum executor executor, bool input_may_have_changed) {
  if (board->clock_was_read || variants_switch_is_due() || policy_executor() != executor)
    SYS(exit_group, 0);
  enum request request = protocol_await_request();
  if (request == REQUEST_NONE) SYS(exit_group, 0);
  int stand_in = __atomic_load_n(&board->stand_in, __ATOMIC_SEQ_CST);
  if (request == REQUEST_RUN_AFTER_KILL || !stand_in) {
    board->turn = TURN_REQUEST;
    SYS(exit_group, 0);
  }
  __atomic_store_n(&board->turn, TURN_RUNNING, __ATOMIC_SEQ_CST);
  protocol_send(stand_in);
  input_deliver(!input_may_have_changed);
  if (executor == BY_RESET) coverage_prime();
  sampling_begin_run();
}
