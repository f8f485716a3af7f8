#include "server/observer.h"

#include "server/call.h"
#include "server/identity.h"
#include "server/supervisor.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/prctl.h>
#include <sys/wait.h>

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

static void end_with(int status) {
  if (WIFSIGNALED(status)) {
    uint64_t bit = signal_bit(WTERMSIG(status));
    SYS(prctl, PR_SET_DUMPABLE, 0); /* the child's core is the one to keep */
    set_action(WTERMSIG(status), &(struct kernel_action){0}, NULL);
    SYS(rt_sigprocmask, SIG_UNBLOCK, &bit, NULL, sizeof bit);
    SYS(kill, SYS(getpid, 0), WTERMSIG(status));
  }
  SYS(exit_group, WEXITSTATUS(status));
}

void observer_run_once(void) {
  observer->prepare();
  identity_survey();
  int child = supervisor_fork(), status = 0;
  if (child < 0) sys_fatal("cannot fork; the machine is short of memory or processes");
  if (child) set_action(SIGCHLD, &(struct kernel_action){0}, NULL);
  observer_meet(child);
  if (child == 0) return;
  observer->follow(-1);
  while (SYS(wait4, child, &status, 0, NULL) == -EINTR) continue;
  observer_part();
  end_with(status);
}
