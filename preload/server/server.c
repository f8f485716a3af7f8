#include "server/server.h"

#include "arch/x86_64/float_state.h"
#include "base/options.h"
#include "base/process.h"
#include "base/real.h"
#include "base/signal_action.h"
#include "heap/nursery.h"
#include "server/board.h"
#include "server/children.h"
#include "server/coverage.h"
#include "server/descriptors.h"
#include "server/dictionary.h"
#include "server/fork_handlers.h"
#include "server/identity.h"
#include "server/input.h"
#include "server/kept.h"
#include "server/observer.h"
#include "server/policy.h"
#include "server/protocol.h"
#include "server/reset.h"
#include "server/runner.h"
#include "server/snapshot.h"
#include "server/stats.h"
#include "server/supervisor.h"
#include "server/suspects.h"
#include "server/variants.h"
#include "server/verdict.h"

#include <fcntl.h>

struct board *board; /* NULL unless a fuzzer wants a fork server */

static enum executor executor; /* in a child */
static unsigned long turns;    /* of the persistent loop, in this process or run */

static void greet(void) {
  size_t map_size = coverage_attach();
  if (!map_size) sys_fatal("cannot attach the fuzzer's coverage map; is __AFL_SHM_ID stale?");
  suspects_open(map_size);
  kept_prepare();
  verdict_prepare();
  bool can_share = input_can_be_shared();
  if (!board->greeted) {
    if (options.dictionary && !process_variable("AFL_NO_AUTODICT")) coverage_fill_dictionary();
    board->shared_input = protocol_greet(map_size, can_share, dictionary_words());
    dictionary_forget();
    board->map_size = map_size;
    board->greeted = true;
  }
  if (board->counts.mode_switches && map_size != board->map_size)
    sys_fatal("the builds given with --variant have different libraries; build them alike");
  if (board->shared_input) input_start_sharing();
}

/* Returns only in a child. */
static long run_server(void *resume) {
  greet();
  SYS(fcntl, CONTROL_FD, F_SETFD, FD_CLOEXEC);
  SYS(fcntl, STATUS_FD, F_SETFD, FD_CLOEXEC);
  nursery_prepare_runs();
  bool listed = descriptors_survey();
  identity_survey((int)SYS(gettid, 0));
  if (observer) {
    policy_forbid_reset("hardware tracing takes a fork for each run");
    options.executor = EXECUTOR_FORK; /* nor a persistent loop */
    observer->prepare();
  }
  if (policy_may_reset()) {
    executor = BY_RESET; /* what a reset puts back */
    const char *problem = listed ? reset_prepare(resume) : "too many open descriptors, or no /proc";
    if (problem) policy_forbid_reset(problem);
  }
  stats_write();
  uint64_t mask = change_signal_mask(SIG_BLOCK, 0);
  enum executor chosen = supervisor_run();
  /* A forked run saves a page fault by not storing what is already there. */
  if (executor != chosen) executor = chosen;
  if (mask) change_signal_mask(SIG_SETMASK, mask);
  if (chosen == BY_FORK) descriptors_close_own();
  if (chosen == BY_RESET) reset_begin();
  return 0;
}

/* Returns only in children, and again in a runner after each reset. */
static void serve(const char *where) {
  static void *resume[5];
  static struct float_state float_state;
  board->snapshot = where;
  float_state_save(&float_state);
  if (!__builtin_setjmp(resume)) children_call_on_server_stack(run_server, (void *)resume);
  float_state_restore(&float_state);
}

void server_start(char **argv) {
  static bool started;
  if (started) return;
  started = true;
  if (!process.fuzzed) return;
  if (!protocol_is_offered()) {
    /* One run without a server, or a program that the fuzzed one has started. */
    coverage_attach();
    coverage_prime();
    if (observer) fork_handlers_run_after(observer_run_once);
    return;
  }
  if (!(board = variants_open_board(argv))) sys_fatal("no memory for the fork server");
  process.usage = &board->usage;
  message_share_history(&board->messages);
  stats_open();
  input_identify(argv);
  suspects_find_folder();
  if (options.snapshot == SNAPSHOT_START)
    snapshot_now(serve, "start");
  else if (!(process.unit_flags & RETTOKEN_UNIT_DEFERRED))
    snapshot_later(serve);
}

ENTRY(void, __rettoken_start, void) {
  if (board) snapshot_now(serve, "where the program asks for it");
}

/* Returns 1 for another turn of the loop, and -1 to leave it. */
ENTRY(int, __rettoken_loop, unsigned most_turns) {
  if (board) snapshot_now(serve, "the persistent loop");
  if (turns++ == 0) {
    /* The first turn must not differ from the others by what came before the loop. */
    if (board) coverage_clear();
    return 1;
  }
  if (!board) return -1;
  verdict_refuse_clean_end();
  if (executor == BY_RESET) reset_end_run(0);
  if (executor == BY_FORK) SYS(exit_group, 0);
  runner_leave_turn(TURN_NONE);
  runner_answer(BY_LOOP, 0);
  if (turns > most_turns) SYS(exit_group, 0);
  runner_take_request(BY_LOOP, true);
  return 1;
}
