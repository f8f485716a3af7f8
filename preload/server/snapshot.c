/* The start-up is watched with syscall user dispatch. It traps every call, which is slow, but
 * unlike a seccomp filter it can be switched off again and children do not inherit it. */
#include "server/snapshot.h"

#include "base/text.h"
#include "server/board.h"
#include "server/call.h"
#include "server/descriptors.h"
#include "server/identity.h"
#include "server/input.h"
#include "server/protocol.h"
#include "server/server.h"
#include "server/supervisor.h"
#include "server/variants.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <time.h>

#ifndef PR_SET_SYSCALL_USER_DISPATCH
#define PR_SET_SYSCALL_USER_DISPATCH 59
#endif

enum { MOST_OPENED = 48 };

static void (*serve)(const char *where);
static struct kernel_action programs_action;
static bool watching;
static uint64_t opened; /* a bit for each descriptor that the start-up has opened */

static bool clock_was_read, clock_is_due, taken;
static int64_t taken_at, clock_shift;

static int64_t now(void) {
  struct timespec time;
  SYS(clock_gettime, CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

static bool watch(bool on) {
  watching =
      on && SYS(prctl, PR_SET_SYSCALL_USER_DISPATCH, 1, sys_code, sys_code_end - sys_code) == 0;
  if (!watching) SYS(prctl, PR_SET_SYSCALL_USER_DISPATCH, 0);
  return watching;
}

static void take(const char *where) {
  watch(false);
  set_action(SIGSYS, &programs_action, NULL);
  taken = true;
  taken_at = now();
  serve(where);
}

static const char *where_now;
static uint64_t programs_mask;

static void on_request(int number, siginfo_t *info, void *context) {
  (void)number, (void)info;
  ((ucontext_t *)context)->uc_sigmask.__val[0] = programs_mask;
  take(where_now);
}

void snapshot_now(void (*function)(const char *), const char *where) {
  if (taken) return;
  serve = function;
  where_now = where;
  uint64_t all_others = ~signal_bit(SIGSYS);
  call_trap_with(on_request, 0, watching ? NULL : &programs_action);
  SYS(rt_sigprocmask, SIG_SETMASK, &all_others, &programs_mask, sizeof programs_mask);
  SYS(tgkill, SYS(getpid, 0), SYS(gettid, 0), SIGSYS);
}

/* A program that notes the time at its start and again in a run would see hours pass. But most
 * only seed something, and their start-up is worth saving. So the start-up goes on in a child, and
 * this process takes over, with a snapshot before the clock, if a run ever reads it too. Returns
 * true in that case. */
static bool wait_as_reserve(void) {
  clock_is_due = false;
  watch(false);
  descriptors_survey();
  identity_survey();
  struct kernel_action on_child;
  set_action(SIGCHLD, &(struct kernel_action){0}, &on_child);
  int child = supervisor_fork(), status = 0;
  while (child > 0 && SYS(wait4, child, &status, 0, NULL) == -EINTR) continue;
  set_action(SIGCHLD, &on_child, NULL);
  if (child == 0) return !(clock_was_read = watch(true));
  bool recalled = board->clock_was_read || variants_switch_is_due();
  board->clock_was_read = false;
  if (variants_switch_is_due()) variants_switch();
  if (child > 0 && !recalled) {
    if (WIFSIGNALED(status)) {
      set_action(WTERMSIG(status), &(struct kernel_action){0}, NULL);
      SYS(kill, SYS(getpid, 0), WTERMSIG(status));
    }
    SYS(exit_group, WEXITSTATUS(status));
  }
  descriptors_rewind(true);
  return true;
}

int64_t server_note_clock(void) {
  if (LIKELY(!watching && !clock_was_read)) return 0;
  if (watching && !clock_was_read) {
    clock_is_due = true;
    __asm__ volatile("syscall" : "=a"((long){0}) : "0"(SYS_sched_yield) : "rcx", "r11", "memory");
  }
  if (!taken || !clock_was_read) return 0;
  /* This is the last run from this snapshot. For it, no time has passed since then. */
  board->clock_was_read = true;
  if (!clock_shift) clock_shift = now() - taken_at;
  return clock_shift;
}

static bool was_opened(long fd) { return (unsigned)fd < 64 && (opened >> (unsigned)fd & 1); }

static bool is_null_device(long fd) {
  struct stat status, null;
  return SYS(fstat, fd, &status) == 0 && SYS(stat, "/dev/null", &null) == 0 &&
         S_ISCHR(status.st_mode) && status.st_rdev == null.st_rdev;
}

static bool is_input_fd(long fd) {
  return ((int)fd == 0 && input_is_stdin()) || (int)fd == CONTROL_FD || (int)fd == STATUS_FD;
}

static bool path_is_safe(long directory, long path) {
  if (!sys_readable(path)) return false;
  if (!*(const char *)path) return !is_input_fd(directory);
  return !input_may_be((int)directory, (const char *)path);
}

/* Only files and folders that say the same to every process, and only for reading. */
static long open_for_reading(const struct call *call, long directory, long path, long flags) {
  struct stat status;
  struct statfs system;
  if ((flags & (O_ACCMODE | O_CREAT | O_TRUNC)) || !path_is_safe(directory, path) ||
      (SYS(newfstatat, directory, path, &status, 0) == 0 && !S_ISREG(status.st_mode) &&
       !S_ISDIR(status.st_mode)))
    return CALL_REFUSED;
  long fd = call_make(call);
  if (fd < 0) return fd;
  if (fd >= MOST_OPENED || SYS(fstatfs, fd, &system) != 0 || system.f_type == PROC_SUPER_MAGIC) {
    SYS(close, fd);
    return CALL_REFUSED;
  }
  opened |= (uint64_t)1 << fd;
  return fd;
}

static bool mapping_is_inherited(long protection, long flags, long fd) {
  if ((flags & MAP_TYPE) != MAP_PRIVATE && ((protection & PROT_WRITE) || (flags & MAP_ANONYMOUS)))
    return false;
  return (flags & MAP_ANONYMOUS) || was_opened(fd);
}

static bool action_is_inherited(long number, const struct kernel_action *action) {
  return (int)number != SIGSYS &&
         (!action || (sys_readable((uintptr_t)action) && sys_readable((uintptr_t)&action->mask) &&
                      ((int)number != SIGSEGV || !(action->mask & signal_bit(SIGSYS)))));
}

/* Whether a child that is forked after the call is as if it had made the call itself. */
static bool is_inherited(const struct call *call) {
  const long *a = call->argument;
  switch (call_class_of(call->number)) {
  case CALL_PURE: return true;
  case CALL_ON_PATH: return path_is_safe(AT_FDCWD, a[0]);
  case CALL_ON_PATH_AT: return path_is_safe(a[0], a[1]);
  case CALL_ON_FD: return !is_input_fd(a[0]);
  case CALL_READS: return was_opened(a[0]) || is_null_device(a[0]);
  case CALL_WRITES: return is_null_device(a[0]);
  default: break;
  }
  switch (call->number) {
  case SYS_close: return was_opened(a[0]);
  case SYS_fcntl:
    if ((int)a[1] == F_SETFD) return was_opened(a[0]);
    return call_only_asks(call) && !is_input_fd(a[0]);
  case SYS_ioctl: return call_only_asks(call) && !is_input_fd(a[0]);
  case SYS_futex: return call_only_asks(call);
  case SYS_mmap: return mapping_is_inherited(a[2], a[3], a[4]);
  case SYS_madvise: return a[2] <= MADV_DONTNEED || a[2] == MADV_HUGEPAGE;
  case SYS_brk:
  case SYS_mprotect:
  case SYS_mremap:
  case SYS_munmap: return true;
  case SYS_clock_nanosleep: return a[1] == 0;
  case SYS_prlimit64: return a[2] == 0;
  case SYS_rt_sigaction: return action_is_inherited(a[0], (const struct kernel_action *)a[1]);
  case SYS_rt_sigprocmask: return a[1] == 0;
  default: return call_keeps_identity(call);
  }
}

static long judge(const struct call *call) {
  const long *a = call->argument;
  if (call->number == SYS_open) return open_for_reading(call, AT_FDCWD, a[0], a[1]);
  if (call->number == SYS_openat) return open_for_reading(call, a[0], a[1], a[2]);
  if (!is_inherited(call)) return CALL_REFUSED;
  if (call->number == SYS_close) opened &= ~((uint64_t)1 << a[0]);
  return call_make(call);
}

static void on_call(int number, siginfo_t *info, void *context) {
  (void)number, (void)info;
  static char where[80];
  struct text text = text_on(where, sizeof where);
  struct call call = call_in(context);
  if (clock_is_due) {
    if (wait_as_reserve()) take("input, or earlier: at the first reading of the clock");
    return;
  }
  long result = judge(&call);
  if (result != CALL_REFUSED) {
    call_answer(context, result);
    return;
  }
  const char *name = call_name(call.number);
  text_add(&text, "input, or earlier: at system call %ld (%s)", call.number, name ?: "unknown");
  call_repeat(context);
  take(where);
}

void snapshot_later(void (*function)(const char *)) {
  uint64_t mask = 0;
  SYS(rt_sigprocmask, SIG_BLOCK, NULL, &mask, sizeof mask);
  serve = function;
  call_trap_with(on_call, SA_ONSTACK | SA_NODEFER, &programs_action);
  if (!(mask & signal_bit(SIGSYS)) && watch(true)) return;
  set_action(SIGSYS, &programs_action, NULL);
  snapshot_now(function, "start, since this kernel cannot trap the start-up's system calls");
}
