#include "executor/observer.h"

#include "base/signal_action.h"
#include "executor/children.h"
#include "executor/memory/thread_id.h"

#include <linux/futex.h>

const struct observer *observer;

/* Shared: whether the child of the moment may go on. */
static uint32_t *released;

void observer_install(const struct observer *wanted) {
  if (!(released = sys_map(sizeof *released, true))) sys_fatal("no memory for the fork server");
  observer = wanted;
}

void observer_meet(int child) {
  if (child == 0) {
    while (!__atomic_load_n(released, __ATOMIC_ACQUIRE)) SYS(futex, released, FUTEX_WAIT, 0, NULL);
    return;
  }
  observer->attach(child);
  __atomic_store_n(released, 1, __ATOMIC_RELEASE);
  SYS(futex, released, FUTEX_WAKE, 1);
}

void observer_part(void) {
  observer->detach();
  *released = 0;
}

void observer_run_once(void) {
  observer->prepare();
  thread_id_find_copies((int)SYS(gettid, 0));
  int child = children_fork();
  if (child < 0) sys_fatal("cannot fork; the machine is short of memory or processes");
  if (child) set_action(SIGCHLD, &(struct kernel_action){0}, NULL);
  observer_meet(child);
  if (child == 0) return;
  observer->follow(-1);
  int status = children_await(child);
  observer_part();
  children_end_like(status);
}
