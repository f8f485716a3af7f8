#include "executor/sockets/sockets.h"

#include "base/process.h"
#include "executor/sockets/client.h"
#include "executor/sockets/family.h"
#include "executor/sockets/files.h"
#include "executor/sockets/helpers.h"
#include "executor/sockets/idle.h"
#include "executor/sockets/threads.h"
#include "executor/syscalls/layer.h"
#include "executor/syscalls/run.h"
#include "executor/syscalls/watch.h"

#include <sys/prctl.h>
#include <sys/time.h>

bool in_start_up = true;

static bool is_only_layer; /* the others do not see a fork server's start-up */
static void (*take_snapshot)(void);

static call_handler *const handlers[] = {
#define CALL(name, function) [SYS_##name] = (function),
#include "executor/sockets/calls.def"
};

static long take_call(struct call *call) {
  if (UNLIKELY(family_is_spawned_child())) return pass_on(call);
  family_check_dismissal();
  call_handler *handler = (size_t)call->number < COUNT_OF(handlers) ? handlers[call->number] : NULL;
  return handler ? handler(call) : pass_on(call);
}

static void before_run(void) {
  family_clear();
  channels_restore();
  client_arrive();
}

static struct layer layer = {.take_call = take_call, .before_run = before_run};

long pass_on(struct call *call) {
  return is_only_layer ? run_take_call(call) : layer_pass_on(&layer, call);
}

/* Until the snapshot, calls meet the rules for a run that is not going to be reset. */
static void watch(void) {
  if (process.under_memcheck) sys_fatal("socket= does not work under Valgrind");
  if (!syscall_handler) layers_watch_run();
}

static void begin_run(void) {
  /* No forked run would inherit these, and in the fork server they would do harm. */
  for (int kind = ITIMER_REAL; kind <= ITIMER_PROF; kind++)
    SYS(setitimer, kind, &(struct itimerval){0}, NULL);
  in_start_up = false;
  if (take_snapshot) {
    channels_save();
    watch_stop();
    run.retired = false;
    is_only_layer = false;
    /* A change of user closes /proc/self, which a reset needs. */
    SYS(prctl, PR_SET_DUMPABLE, 1);
    take_snapshot();
  } else {
    family_clear();
    client_arrive();
  }
  family_begin_run();
}

bool sockets_start(void) {
  if (!options.socket[0]) return true;
  layers_add(&layer);
  if (!helpers_is_one()) return true;
  layer.take_call = helpers_take_call;
  watch();
  return false;
}

void sockets_watch_start_up(void (*function)(void)) {
  take_snapshot = function;
  endpoint_parse(&endpoint, options.socket);
  helpers_claim_socket();
  client_start(take_snapshot);
  clock_start();
  family_start();
  threads_start();
  idle_start(begin_run);
  is_only_layer = take_snapshot;
  watch();
}
