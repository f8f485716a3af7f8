/* Calls that start, signal, await and end processes, and those that would get round the layer. */
#include "executor/sockets/client.h"
#include "executor/sockets/family.h"
#include "executor/sockets/files.h"
#include "executor/sockets/idle.h"
#include "executor/sockets/threads.h"

#include <linux/seccomp.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

static struct clone_args arguments_of(const struct call *call) {
  const long *a = call->argument;
  struct clone_args clone = {.flags = call->number == SYS_vfork ? CLONE_VM | CLONE_VFORK : 0};
  if (call->number == SYS_clone3 && a[0]) memcpy(&clone, (void *)a[0], lesser(a[1], sizeof clone));
  if (call->number == SYS_clone)
    clone = (struct clone_args){
        .flags = a[0], .stack = a[1], .parent_tid = a[2], .child_tid = a[3], .tls = a[4]};
  return clone;
}

long process_calls_clone(struct call *call) {
  struct clone_args clone = arguments_of(call);
  if (clone.flags & CLONE_THREAD) return threads_clone(call, &clone);
  /* Processes find each other by their ids. Servers do without this, as for an ordinary user. */
  if (clone.flags & CLONE_NEWPID) return -EPERM;
  if (!(clone.flags & CLONE_VM) && !clone.stack) return family_fork(call);
  family_note_spawn();
  return pass_on(call);
}

long process_calls_execute(struct call *call) {
  /* The executed program may be the real server, behind a script or `env`. */
  bool hands_over = in_start_up && family_is_head();
  if (hands_over) client_lend_stdin(true);
  if (!in_start_up && files_connection_is_inherited())
    message_warn("the server hands its client to a program that it executes, which cannot read "
                 "the input that way; fuzz that program itself, on its standard input");
  family_note_execution(true);
  long result = pass_on(call);
  family_note_execution(false);
  if (hands_over) client_lend_stdin(false);
  return result;
}

long process_calls_exit(struct call *call) {
  if (family_is_head())
    idle_before_exit((int)call->argument[0] & 0xff);
  else
    family_excuse(0);
  threads_come_home();
  return pass_on(call);
}

long process_calls_signal(struct call *call) {
  struct call real = *call;
  int id = (int)call->argument[0];
  if (id == HOME_THREAD->id)
    family_expect_signal((int)call->argument[1]);
  else if (call->argument[1])
    family_excuse(id ?: -1);
  real.argument[0] = family_real_id(id);
  return pass_on(&real);
}

long process_calls_parent(struct call *call) { return family_known_id((int)pass_on(call)); }

struct child_wait {
  struct wait wait;
  long kind, id, options; /* as waitid takes them */
};

static bool has_news(struct wait *wait) {
  const struct child_wait *child = (const struct child_wait *)wait;
  siginfo_t info = {0};
  return SYS(waitid, child->kind, child->id, &info, child->options | WNOHANG | WNOWAIT) != 0 ||
         info.si_pid;
}

long process_calls_await(struct call *call) {
  const long *a = call->argument;
  struct child_wait child = {
      {.is_over = has_news, .deadline = NEVER, .restarts = true}, a[0], a[1], (int)a[3]};
  if (call->number == SYS_wait4) {
    int id = (int)a[0];
    child.kind = id > 0 ? P_PID : id == -1 ? P_ALL : P_PGID;
    child.id = id > 0 ? id : -(long)id;
    child.options = (int)a[2] | WEXITED;
  }
  if (!has_news(&child.wait)) {
    long result = 0;
    if (child.options & WNOHANG)
      threads_note_failed_poll();
    else if ((result = threads_wait(&child.wait)))
      return result;
  }
  family_review();
  return pass_on(call);
}

/* A filter of the program's own would forbid the layer's calls, so it is only pretended. */
long process_calls_seccomp(struct call *call) {
  unsigned operation = call->argument[0];
  if (operation > SECCOMP_SET_MODE_FILTER) return call_make(call);
  return operation == SECCOMP_SET_MODE_FILTER && !call->argument[2] ? -EFAULT : 0;
}

long process_calls_prctl(struct call *call) {
  switch ((int)call->argument[0]) {
  case PR_SET_SECCOMP: return 0;
  case PR_SET_SYSCALL_USER_DISPATCH: return -EINVAL;
  case PR_SET_NAME: return current_thread == HOME_THREAD ? pass_on(call) : 0;
  default: return pass_on(call);
  }
}

/* Servers limit their own address space, and the runtime's window alone is more than they allow. */
long process_calls_limit(struct call *call) {
  const long *a = call->argument;
  bool is_plain = call->number == SYS_setrlimit;
  if ((int)a[!is_plain] != RLIMIT_AS || (!is_plain && a[0])) return pass_on(call);
  return is_plain ? 0 : PASS_ON(call, prlimit64, 0, RLIMIT_AS, 0, a[3]);
}

long process_calls_absent(struct call *call) {
  (void)call;
  return -ENOSYS;
}
