#include "server/server.h"

#include "base/options.h"
#include "base/process.h"
#include "base/real.h"
#include "heap/nursery.h"
#include "server/board.h"
#include "server/coverage.h"
#include "server/descriptors.h"
#include "server/dictionary.h"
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

/* Returns only in children, and again in a runner after each reset. */
static void serve(const char *where) {
  static void *resume[5];
  board->snapshot = where;
  greet();
  SYS(fcntl, CONTROL_FD, F_SETFD, FD_CLOEXEC);
  SYS(fcntl, STATUS_FD, F_SETFD, FD_CLOEXEC);
  nursery_prepare_runs();
  bool listed = descriptors_survey();
  identity_survey();
  if (observer) {
    policy_forbid_reset("hardware tracing takes a fork for each run");
    options.executor = EXECUTOR_FORK; /* nor a persistent loop */
    observer->prepare();
  }
  if (policy_may_reset()) {
    if (__builtin_setjmp(resume)) return;
    executor = BY_RESET; /* what a reset puts back */
    const char *problem = listed ? reset_prepare(resume) : "too many open descriptors, or no /proc";
    if (problem) policy_forbid_reset(problem);
  }
  stats_write();
  enum executor chosen = supervisor_run();
  /* A forked run saves a page fault by not storing what is already there. */
  if (executor != chosen) executor = chosen;
  if (chosen == BY_FORK) descriptors_close_own();
  if (chosen == BY_RESET) reset_begin();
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
    if (observer) observer_run_once();
    return;
  }
  if (!(board = variants_open_board(argv))) sys_fatal("no memory for the fork server");
  process.usage = &board->usage;
  message_share_history(&board->messages);
  stats_open();
  input_identify(argv);
  suspects_find_folder();
  if (process.unit_flags & RETTOKEN_UNIT_DEFERRED) return;
  if (options.snapshot == SNAPSHOT_INPUT)
    snapshot_later(serve);
  else
    snapshot_now(serve, "start");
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
  if (executor == BY_RESET) reset_finish(0);
  if (executor == BY_FORK) SYS(exit_group, 0);
  runner_leave_turn(TURN_NONE);
  runner_answer(BY_LOOP, 0);
  if (turns > most_turns) SYS(exit_group, 0);
  runner_take_request(BY_LOOP);
  return 1;
}
