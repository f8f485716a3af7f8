#include "executor/children.h"

#include "base/signal_action.h"
#include "executor/memory/thread_id.h"
#include "switching/variants.h"

#include <errno.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SERVER_STACK_BYTES = 128 << 10 };

void children_tie_to(int parent) {
  SYS(prctl, PR_SET_PDEATHSIG, SIGKILL);
  if (SYS(getppid, 0) != parent) SYS(exit_group, 0);
}

int children_fork(void) {
  int error = errno, parent = (int)SYS(getpid, 0), child = _Fork();
  if (child < 0) errno = error;
  if (child != 0) return child;
  children_tie_to(parent);
  thread_id_update_copies((int)SYS(gettid, 0));
  return 0;
}

int children_await(int child) {
  int status = 0;
  while (SYS(wait4, child, &status, 0, NULL) == -EINTR) continue;
  return status;
}

void children_end_like(int status) {
  if (WIFSIGNALED(status)) {
    SYS(prctl, PR_SET_DUMPABLE, 0); /* the child's core is the one to keep */
    set_action(WTERMSIG(status), &(struct kernel_action){0}, NULL);
    change_signal_mask(SIG_UNBLOCK, signal_bit(WTERMSIG(status)));
    SYS(kill, SYS(getpid, 0), WTERMSIG(status));
  }
  SYS(exit_group, WEXITSTATUS(status));
  __builtin_unreachable();
}

void children_await_server(int child) {
  int status = children_await(child);
  if (!shared || !(shared->clock_was_read || variants_switch_is_due())) children_end_like(status);
  shared->clock_was_read = false;
  if (variants_switch_is_due()) variants_switch();
}

long children_call_on_server_stack(long (*function)(void *), void *argument) {
  /* Beside the runtime's other data, whose page tables a fork copies anyway. */
  static char stack[SERVER_STACK_BYTES];
  return sys_call_on_stack(argument, function, (uintptr_t)stack + SERVER_STACK_BYTES);
}
