/* Settings of the process: its umask, folder, user and name. */
#include "executor/syscalls/rules/descriptors.h"
#include "executor/syscalls/run.h"
#include "executor/syscalls/watch.h"

#include <fcntl.h>
#include <sys/prctl.h>

static long first_umask = -1;

static bool undo_umask(void) { return SYS(umask, first_umask) >= 0; }

static long set_umask(struct call *call) {
  static const struct undo undo = {.undo = undo_umask};
  long old = call_make(call);
  if (first_umask < 0) first_umask = old;
  run_note_change(&undo);
  return old;
}
const struct rule rule_umask = {.in_run = set_umask};

static int first_folder = -1;

static bool undo_folder(void) {
  return SYS(fchdir, first_folder) == 0 && SYS(close, first_folder) == 0;
}

static long change_folder(struct call *call) {
  static const struct undo undo = {.undo = undo_folder};
  if (first_folder < 0) first_folder = descriptors_make_own(SYS(open, ".", O_PATH));
  if (first_folder < 0) return CALL_REFUSED;
  run_note_change(&undo);
  return call_make(call);
}
const struct rule rule_change_folder = {.in_run = change_folder};

/* Many programs drop set-user-id privileges whether or not they have any. That sets each id to what
 * it already is, and changes nothing. */
static long keep_ids(struct call *call) {
  long number = call->number;
  bool of_user = number == SYS_setuid || number == SYS_setreuid || number == SYS_setresuid;
  int count = number == SYS_setuid || number == SYS_setgid       ? 1
              : number == SYS_setreuid || number == SYS_setregid ? 2
                                                                 : 3;
  int real = 0, effective = 0, saved = 0;
  sys_call(of_user ? SYS_getresuid : SYS_getresgid, (long)&real, (long)&effective, (long)&saved, 0,
           0, 0);
  for (int i = 0; i < count; i++)
    if ((int)call->argument[i] != real && (int)call->argument[i] != -1) return CALL_REFUSED;
  return real == effective && real == saved ? call_make(call) : CALL_REFUSED;
}
const struct rule rule_set_ids = {.in_start_up = keep_ids, .in_run = keep_ids};

/* After such a call the watch itself could fail, or break the program's own sandbox. */
static long stop_watching(struct call *call) {
  run_retire(call);
  watch_stop();
  return syscall_repeat(call);
}
const struct rule rule_needs_bare_process = {.in_run = stop_watching,
                                             .when_retired = stop_watching};

/* It may move the thread-local storage that the rules use. */
const struct rule rule_arch_prctl = {.in_run = stop_watching, .when_retired = stop_watching};

/* The options of prctl that can be put back, as the run found them. */
static char first_name[16];
static long first_dumpable = -1;

static bool undo_options(void) {
  return (!first_name[0] || SYS(prctl, PR_SET_NAME, first_name) == 0) &&
         (first_dumpable < 0 || SYS(prctl, PR_SET_DUMPABLE, first_dumpable) == 0);
}

static long set_option(struct call *call) {
  static const struct undo undo = {.undo = undo_options};
  bool is_name = (int)call->argument[0] == PR_SET_NAME;
  if (is_name && !first_name[0] && SYS(gettid, 0) == run.process_id)
    SYS(prctl, PR_GET_NAME, first_name);
  if (!is_name && first_dumpable < 0) first_dumpable = SYS(prctl, PR_GET_DUMPABLE);
  run_note_change(&undo);
  return call_make(call);
}

static long prctl_query(struct call *call) {
  switch ((int)call->argument[0]) {
  case PR_CAPBSET_READ:
  case PR_GET_CHILD_SUBREAPER:
  case PR_GET_DUMPABLE:
  case PR_GET_KEEPCAPS:
  case PR_GET_NAME:
  case PR_GET_NO_NEW_PRIVS:
  case PR_GET_SECCOMP:
  case PR_GET_SECUREBITS:
  case PR_GET_TIMERSLACK: return call_make(call);
  default: return CALL_REFUSED;
  }
}

static bool prctl_needs_bare_process(const struct call *call) {
  int option = (int)call->argument[0];
  return option == PR_SET_SECCOMP || option == PR_SET_SYSCALL_USER_DISPATCH;
}

static long prctl_in_run(struct call *call) {
  if (prctl_needs_bare_process(call)) return stop_watching(call);
  int option = (int)call->argument[0];
  return option == PR_SET_NAME || option == PR_SET_DUMPABLE ? set_option(call) : prctl_query(call);
}

static long prctl_when_retired(struct call *call) {
  return prctl_needs_bare_process(call) ? stop_watching(call) : call_make(call);
}
const struct rule rule_prctl = {
    .in_start_up = prctl_query, .in_run = prctl_in_run, .when_retired = prctl_when_retired};
