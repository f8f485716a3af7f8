#include "start/waiting_parent.h"

#include "base/signal_action.h"
#include "base/thread.h"
#include "executor/children.h"

#include <sys/wait.h>
#include <unistd.h>

static int await_passing_signals(int child, uint64_t signals) {
  int status = 0;
  while (SYS(wait4, child, &status, WNOHANG, NULL) == 0) {
    siginfo_t info;
    long number = SYS(rt_sigtimedwait, &signals, &info, NULL, sizeof signals);
    /* What a terminal sends has reached the child too. */
    if (number > 0 && info.si_pid != child && (info.si_code <= 0 || number == SIGALRM))
      SYS(kill, child, number);
  }
  return status;
}

void waiting_parent_start(void (*after_run)(void)) {
  if (thread_count_others()) return; /* a child would lack them */
  uint64_t signals = ~(signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU));
  uint64_t mask = change_signal_mask(SIG_BLOCK, signals);
  struct kernel_action on_child;
  set_action(SIGCHLD, &(struct kernel_action){0}, &on_child);
  /* With the fork handlers, by which the runtime and the libraries learn of the new process. */
  int parent = (int)SYS(getpid, 0), child = fork();
  if (child < 0) sys_fatal("cannot fork; the machine is short of memory or processes");
  if (child == 0) {
    children_tie_to(parent);
    set_action(SIGCHLD, &on_child, NULL);
    change_signal_mask(SIG_SETMASK, mask);
    return;
  }
  /* The other end of a pipe is to see it when the program closes its end. */
  SYS(close_range, 0, 1, 0);
  SYS(close_range, 3, UINT32_MAX, 0);
  int status = await_passing_signals(child, signals);
  after_run();
  children_end_like(status);
}
