#include "executor/server.h"

#include "arch/x86_64/float_state.h"
#include "base/campaign.h"
#include "base/engine.h"
#include "base/process.h"
#include "base/real.h"
#include "base/signal_action.h"
#include "base/window.h"
#include "campaign/kept.h"
#include "campaign/suspects.h"
#include "common/options.h"
#include "coverage/comparisons.h"
#include "coverage/dictionary.h"
#include "coverage/map.h"
#include "executor/children.h"
#include "executor/cutoff.h"
#include "executor/discard/discard.h"
#include "executor/fork_handlers.h"
#include "executor/memory/thread_id.h"
#include "executor/observer.h"
#include "executor/policy.h"
#include "executor/reset.h"
#include "executor/runner.h"
#include "executor/snapshot.h"
#include "executor/sockets/sockets.h"
#include "executor/stats.h"
#include "executor/supervisor.h"
#include "executor/syscalls/layer.h"
#include "heap/nursery.h"
#include "heap/reuse.h"
#include "report/report.h"
#include "server/descriptors.h"
#include "server/input.h"
#include "server/shared.h"
#include "server/verdict.h"
#include "switching/variants.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>

static enum executor executor;   /* how this child runs inputs */
static unsigned long iterations; /* of the persistent loop, in this process or run */
static const struct comparison_listener *comparison_log; /* NULL unless the fuzzer wants one */

static void greet(void) {
  size_t map_size = coverage_attach();
  if (!map_size)
    sys_fatal(
        "cannot attach the fuzzer's coverage map; has the fuzzer that set these variables ended?");
  comparisons_listen(comparison_log);
  suspects_open(map_size);
  kept_prepare();
  verdict_prepare();
  bool can_share = input_can_be_shared();
  if (!shared->greeted) {
    if (options.dictionary) coverage_fill_dictionary();
    shared->shared_input = engine->greet(&shared->conversation,
                                         (struct offer){map_size, can_share, dictionary_words()});
    dictionary_forget();
    shared->map_size = map_size;
    shared->greeted = true;
  }
  if (shared->counts.mode_switches && map_size != shared->map_size)
    sys_fatal("the builds given with --variant have different libraries; build them alike");
  /* A server gets the input from the layer, so no file has to hold it. */
  if (shared->shared_input && !options.socket[0]) input_start_sharing();
}

/* Returns only in a child. */
static long run_server(void *resume) {
  greet();
  for (size_t i = 0; i < COUNT_OF(engine->descriptors); i++)
    SYS(fcntl, engine->descriptors[i], F_SETFD, FD_CLOEXEC);
  nursery_prepare_runs();
  layers_at_snapshot();
  bool listed = descriptors_survey();
  thread_id_find_copies((int)SYS(gettid, 0));
  if (observer) {
    policy_forbid_reset("hardware tracing takes a fork for each run");
    options.executor = EXECUTOR_FORK; /* this rules out a persistent loop too */
    observer->prepare();
  }
  if (!comparison_log) cutoff_prepare();
  if (policy_may_reset()) {
    executor = BY_RESET; /* set before the memory is saved, so that it survives a reset */
    const char *problem = listed ? reset_prepare(resume) : "too many open descriptors, or no /proc";
    if (problem) policy_forbid_reset(problem);
  }
  stats_write();
  uint64_t mask = change_signal_mask(SIG_BLOCK, 0);
  enum executor chosen = supervisor_run();
  /* A forked run saves a page fault by not storing what is already there. */
  if (executor != chosen) executor = chosen;
  if (mask) change_signal_mask(SIG_SETMASK, mask);
  if (chosen == BY_FORK)
    descriptors_close_own();
  else
    cutoff_begin_runner();
  if (chosen == BY_LOOP) cutoff_start_timer();
  if (chosen == BY_RESET)
    reset_begin();
  else
    layers_watch_run();
  return 0;
}

/* The start-up's traps have used the signal stack, and every fork would copy its page tables. */
static void renew_signal_stack(void) {
  struct range stack = window.signal_stack;
  if (!range_has(window.stack, (uintptr_t)__builtin_frame_address(0)) || traits.has_coroutines)
    return; /* a handler may be under way */
  SYS(mmap, stack.start, stack.end - stack.start, PROT_READ | PROT_WRITE,
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED, -1, 0);
}

/* Makes this place the snapshot. Returns only in children, and again in a runner after each reset.
 */
static void serve(const char *where) {
  static void *resume[5];
  static struct float_state float_state;
  shared->snapshot = where;
  renew_signal_stack();
  float_state_save(&float_state);
  if (!__builtin_setjmp(resume)) children_call_on_server_stack(run_server, (void *)resume);
  float_state_restore(&float_state);
}

static struct range early_map, early_input;
static struct range give_early_map(void) { return early_map; }
static struct range give_early_input(void) { return early_input; }

/* A server may change its user or its root before the snapshot, and could then no longer attach the
 * fuzzer's memory. */
static void attach_early(void) {
  static struct engine attached;
  early_map = engine->attach_map();
  if (options.shared_input) early_input = engine->attach_input();
  attached = *engine;
  attached.attach_map = give_early_map;
  attached.attach_input = give_early_input;
  engine = &attached;
}

/* A fuzzer does not record RETTOKEN_OPTIONS, and without the socket triage would start the server
 * for real. */
static void record_socket(void) {
  long folder = SYS(open, campaign.instance, O_PATH | O_DIRECTORY | O_CLOEXEC);
  if (folder < 0) return;
  if (options.socket[0]) {
    long file = SYS(openat, folder, SOCKET_RECORD, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    sys_write_all((int)file, options.socket, strlen(options.socket));
    SYS(close, file);
  } else {
    SYS(unlinkat, folder, SOCKET_RECORD, 0); /* left by an earlier campaign */
  }
  SYS(close, folder);
}

void server_start(char **argv) {
  static bool started;
  if (started) return;
  started = true;
  bool is_helper = !sockets_start(), has_socket = options.socket[0] && !is_helper;
  discard_start();
  if (!process.fuzzed) {
    if (has_socket) sockets_watch_start_up(NULL);
    return;
  }
  comparison_log = engine->attach_comparison_log(); /* at once, for the reason of attach_early */
  if (is_helper || !engine->wants_server()) {
    /* One run without a server, or a program that the fuzzed one has started. */
    coverage_attach();
    coverage_prime();
    comparisons_listen(comparison_log);
    if (observer && !is_helper) fork_handlers_run_after(observer_run_once);
    if (has_socket) sockets_watch_start_up(NULL);
    return;
  }
  descriptors_init();
  shared = has_socket ? sys_map(sizeof *shared, true) : variants_open_shared_state(argv);
  if (!shared) sys_fatal("no memory for the fork server");
  process.usage = &shared->usage;
  message_share_history(&shared->messages);
  if (!comparison_log) stats_open(); /* the file is the main server's */
  input_identify(argv);
  suspects_find_folder();
  record_socket();
  if (has_socket) {
    if (options.snapshot == SNAPSHOT_START)
      message_warn("snapshot=start does nothing with socket=; runs begin at the first wait");
    attach_early();
    snapshot_at_first_wait(serve);
  } else if (options.snapshot == SNAPSHOT_START) {
    snapshot_now(serve, "start");
  } else if (!(traits.unit_flags & RETTOKEN_UNIT_DEFERRED)) {
    snapshot_later(serve);
  }
}

/* For a program that says itself where the snapshot is to be, as a harness does. */
ENTRY(void, __rettoken_start, void) {
  if (shared && !options.socket[0]) snapshot_now(serve, "where the program asks for it");
}

/* The condition of a persistent loop. Returns 1 for another iteration, and -1 to leave it. */
ENTRY(int, __rettoken_loop, unsigned most_iterations) {
  if (options.socket[0])
    sys_fatal("socket= is for a server, and this program has a persistent loop; leave out either");
  if (shared) snapshot_now(serve, "the persistent loop");
  if (iterations++ == 0) {
    /* The first iteration must not differ from the others by what came before the loop. */
    if (shared) coverage_clear();
    return 1;
  }
  if (!shared) return -1;
  report_refuse_clean_end();
  if (executor == BY_RESET) reset_end_run(0);
  if (executor == BY_FORK) SYS(exit_group, 0);
  cutoff_stop_timer();
  runner_finish_run(RUN_NONE);
  bool goes_on = iterations <= most_iterations;
  runner_answer(BY_LOOP, 0, goes_on);
  if (!goes_on) SYS(exit_group, 0);
  reuse_before_input();
  runner_take_request(BY_LOOP, true);
  cutoff_start_timer();
  return 1;
}
